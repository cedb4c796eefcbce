"""Builds some of a wheel's actions, without the rest."""

def _outputs(ctx, kind, name, description):
    groups = ctx.attr.wheel[OutputGroupInfo]
    if kind + name not in groups:
        fail("{} needs no {} {}.".format(ctx.attr.wheel.label, description, repr(name)))
    return groups[kind + name]

def _torch_wheel_part_impl(ctx):
    outputs = [_outputs(ctx, "target:", name, "CMake target") for name in ctx.attr.cmake_targets]
    outputs += [_outputs(ctx, "unit:", name, "compile of") for name in ctx.attr.units]
    return [DefaultInfo(files = depset(transitive = outputs))]

torch_wheel_part = rule(
    implementation = _torch_wheel_part_impl,
    doc = "Builds some of a wheel's CMake targets and units. The wheel then reuses them.",
    attrs = {
        "cmake_targets": attr.string_list(doc = "Libraries, programs and custom targets."),
        "units": attr.string_list(doc = "Source files, from the top of the source. A generated one may start with `build/`."),
        "wheel": attr.label(doc = "A wheel of `torch_wheels`.", mandatory = True, providers = [OutputGroupInfo]),
    },
)
