"""One verdict for a change: the ledger under the project's policy, with claims and a contract if there are any."""
