"""Describes, audits and writes wheels."""
