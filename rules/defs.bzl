"""The public rules of rules_torchwheel."""

load("//rules/private:torch_wheel_part.bzl", _torch_wheel_part = "torch_wheel_part")
load("//rules/private:torch_wheels.bzl", _torch_wheels = "torch_wheels")

torch_wheel_part = _torch_wheel_part
torch_wheels = _torch_wheels
