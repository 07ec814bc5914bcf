"""One verdict on a change, from the ledger, the claims and the contract, under the project's policy."""
