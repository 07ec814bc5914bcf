"""Omission trials: does a reviewer find the one check that a finished refactor left out?"""
