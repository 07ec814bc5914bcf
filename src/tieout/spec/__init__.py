"""The spec-first loop: draft, refine, freeze, build, and verify with an auditor that is itself tested."""
