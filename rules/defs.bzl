"""The public rules of rules_torchwheel."""

load("//rules/private:torch_wheels.bzl", _torch_wheels = "torch_wheels")

torch_wheels = _torch_wheels
