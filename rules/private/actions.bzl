"""Declares the actions of a plan."""

visibility("//...")

_MARK = "/@torchwheel/"
_SHARED_FOLDER = "_torchwheel"

# A compiler only ever grows, so it runs faster on huge pages that malloc takes in large steps.
_MALLOC_SETTINGS = ["hugetlb=1", "top_pad=67108864", "mmap_threshold=1073741824", "trim_threshold=4294967295"]

_ENVIRONMENT = {
    "GLIBC_TUNABLES": ":".join(["glibc.malloc." + setting for setting in _MALLOC_SETTINGS]),
    "LC_ALL": "C",
    "PATH": "/bin:/usr/bin",
    # With this, clang records the same absolute paths in every sandbox.
    "PWD": "/proc/self/cwd",
}

# For __DATE__ and __TIME__. Only packing takes the user's value, or it would recompile everything.
_FIXED_DATE_ENVIRONMENT = _ENVIRONMENT | {"SOURCE_DATE_EPOCH": "315532800"}

# An action that needs this much runs in the execution group "heavy", which a cluster can route.
_HEAVY_MEGABYTES = 3000

# Bazel takes only top-level functions as resource sets, so memory comes in steps.
def _half_gigabyte(_os, _inputs):
    return {"memory": 500}

def _one_and_a_half_gigabytes(_os, _inputs):
    return {"memory": 1500}

def _three_gigabytes(_os, _inputs):
    return {"memory": 3000}

def _four_and_a_half_gigabytes(_os, _inputs):
    return {"memory": 4500}

def _six_gigabytes(_os, _inputs):
    return {"memory": 6000}

def _eight_gigabytes(_os, _inputs):
    return {"memory": 8000}

def _twelve_gigabytes(_os, _inputs):
    return {"memory": 12000}

def _resource_set(megabytes):
    for step in (_half_gigabyte, _one_and_a_half_gigabytes, _three_gigabytes, _four_and_a_half_gigabytes, _six_gigabytes, _eight_gigabytes):
        if megabytes <= step(None, None)["memory"]:
            return step
    return _twelve_gigabytes

# Our Python is named by its files, and is no py_binary: Bazel 7 misplaces a source folder among the
# runfiles of a remote action. Nor do these paths change with the execution platform.
OWN_PYTHON_ATTRS = {
    "_finishing_code": attr.label(default = "//tools/torchwheel:finishing_code"),
    "_generator_code": attr.label(default = "//tools/torchwheel:generator_code"),
    "_interpreter": attr.label(default = "@torchwheel_tool_python//:interpreter", allow_single_file = True),
    "_library": attr.label(default = "@torchwheel_tool_python//:library"),
    "_nvcc_code": attr.label(default = "//tools/torchwheel:nvcc_code"),
    "_packing_code": attr.label(default = "//tools/torchwheel:packing_code"),
    "_run_compiler": attr.label(default = ":run_compiler.sh", allow_single_file = True),
    "_verifying_code": attr.label(default = "//tools/torchwheel:verifying_code"),
}

def own_python(ctx, code):
    """Tells an action how to run a module of `code`, a filegroup in //tools/torchwheel."""
    return struct(
        arguments = ctx.actions.args().add_all(["-B", "-P", "-s", "-m"]),
        environment = {
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": (code.label.workspace_root + "/tools").lstrip("/"),
            "PYTHONUTF8": "1",
        },
        inputs = depset([ctx.file._interpreter] + ctx.files._library, transitive = [code[DefaultInfo].files]),
        path = ctx.file._interpreter.path,
    )

def _expand(text, roots):
    if _MARK in text:
        for mark, root in roots:
            text = text.replace(mark, root)
    return text

def _shared_folder(ctx):
    """An output's path does not tell one source from another."""
    return "{}_{}".format(_SHARED_FOLDER, ctx.attr.extension).rstrip("_")

def _declare_files(ctx, info, paths):
    sources = info.sources[::-1]
    folders = {"out": _shared_folder(ctx), "wheel": ctx.label.name}
    files = []
    for path in paths:
        place, _, rest = path.removeprefix(_MARK).partition("/")
        if place == "source":
            files.append(sources.pop())
        else:
            files.append(ctx.actions.declare_file(folders[place] + "/" + rest))
    return files

def declare_actions(ctx, info, plan, toolchains):
    """Declares every action of a plan, in the calling target's package.

    Args:
      ctx: The rule's context, with `extension`, OWN_PYTHON_ATTRS and the execution group "heavy".
      info: The RowPlanInfo.
      plan: Its decoded plan.
      toolchains: For each kind, a struct with `root` and `groups`.

    Returns:
      The Files that the plan's numbers stand for.
    """
    files = _declare_files(ctx, info, plan["files"])
    package = "/".join([p for p in (ctx.bin_dir.path, ctx.label.workspace_root, ctx.label.package) if p])
    places = {kind: toolchain.root for kind, toolchain in toolchains.items()} | {
        "out": package + "/" + _shared_folder(ctx),
        "source": info.source_root,
        "wheel": package + "/" + ctx.label.name,
    }
    roots = [(_MARK + place, root) for place, root in places.items()]

    for number, text in plan["texts"]:
        ctx.actions.write(files[number], _expand(text, roots))
    for number, original in zip(plan["copies"], info.copies):
        ctx.actions.symlink(output = files[number], target_file = original)

    groups = [depset([files[number] for number in group]) for group in plan["groups"]]
    runs = [ctx.actions.args().add_all([_expand(word, roots) for word in run]) for run in plan["runs"]]
    pythons = {
        "torchwheel.importer.configure": own_python(ctx, ctx.attr._generator_code),
        "torchwheel.importer.finish": own_python(ctx, ctx.attr._finishing_code),
        "torchwheel.importer.nvcc": own_python(ctx, ctx.attr._nvcc_code),
        "torchwheel.importer.verify": own_python(ctx, ctx.attr._verifying_code),
        "torchwheel.wheel.pack": own_python(ctx, ctx.attr._packing_code),
    }
    run_compiler = depset([ctx.file._run_compiler])
    for action in plan["actions"]:
        arguments = [runs[number] for number in action["arguments"]]
        if action["response_file"]:
            words = [_expand(word, roots) for number in action["arguments"] for word in plan["runs"][number]]
            arguments = [ctx.actions.args().add_all(words).use_param_file("@%s")]
        inputs = [groups[number] for number in action["inputs"]]
        for tool in action["tools"]:
            kind, _, group = tool.partition(".")
            inputs.append(toolchains[kind].groups[group])
        packs = action["mnemonic"] == "TorchPack"
        environment = _ENVIRONMENT if packs else _FIXED_DATE_ENVIRONMENT
        if action["program"]:
            executable = "/bin/sh"
            arguments = [ctx.file._run_compiler.path, _expand(action["program"], roots)] + arguments
            inputs.append(run_compiler)
        else:
            module = plan["runs"][action["arguments"][0]][0]
            python = pythons[".".join(module.split(".")[:3])]
            executable, arguments = python.path, [python.arguments] + arguments
            environment = environment | python.environment
            inputs.append(python.inputs)
            if module == "torchwheel.importer.nvcc":
                executable, arguments = "/bin/sh", [ctx.file._run_compiler.path, executable] + arguments
                inputs.append(run_compiler)
        ctx.actions.run(
            arguments = arguments,
            env = environment,
            exec_group = "heavy" if action["megabytes"] >= _HEAVY_MEGABYTES else None,
            executable = executable,
            inputs = depset(transitive = inputs),
            mnemonic = action["mnemonic"],
            outputs = [files[number] for number in action["outputs"]],
            progress_message = action["message"].replace("%", ""),
            resource_set = _resource_set(action["megabytes"]),
            use_default_shell_env = packs,
        )
    return files
