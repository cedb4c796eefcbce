"""The tools of rules_torchwheel: one subpackage for each stage of a build."""
