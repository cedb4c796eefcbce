"""Rehearses a project's build, and turns what was seen into a graph."""

import shutil
from collections.abc import Set
from pathlib import Path

from torchwheel.common.paths import ROOT
from torchwheel.host.errors import TorchwheelError
from torchwheel.importer.configure import cmake, snapshot
from torchwheel.importer.configure.environment import WorkFolder
from torchwheel.importer.configure.generators import GeneratorRunner, convert_source
from torchwheel.importer.configure.rehearsal import against_torch, inviting, ninja_graph
from torchwheel.importer.configure.rehearsal.adapting import Adaptation
from torchwheel.importer.configure.rehearsal.back_end import BackEnd, failure
from torchwheel.importer.configure.rehearsal.history import History
from torchwheel.importer.configure.rehearsal.late_compiles import unplanned_input
from torchwheel.importer.configure.rehearsal.members import Members, describe, read_members
from torchwheel.importer.configure.rehearsal.placeholders import Placeholders, is_binary
from torchwheel.importer.configure.rehearsal.programs import RealPrograms
from torchwheel.importer.configure.rehearsal.recorder import Recorder
from torchwheel.importer.configure.rehearsal.unseen import unseen_programs
from torchwheel.importer.configure.rehearsal.usage import analyse
from torchwheel.importer.configure.replay import keep
from torchwheel.importer.configure.trace import Log, Process, Trace
from torchwheel.importer.configure.tracing import Answer, Tracer
from torchwheel.importer.graph import native
from torchwheel.importer.graph.model import Archive, Graph, Link
from torchwheel.importer.graph.steps import Steps, targets_of
from torchwheel.importer.request import Request
from torchwheel.recipe.description import Description


class Rehearsal:
    """One run of the back end, in a fresh work folder."""

    def __init__(
        self, request: Request, work: WorkFolder, tracer: Tracer, result: Path, probes: Set[str]
    ) -> None:
        self._request, self._work, self._result = request, work, result
        self._tools, self._source = tools, source = request.tools, request.source
        self._recipe = request.recipe({})
        self._tracer = tracer
        self._placeholders = Placeholders(work, tools.program("clang", "cc"))
        self._recorder = Recorder(work, self._placeholders, tools.program("clang", "ar"), probes)
        self._history = History(work, source)
        self._programs = RealPrograms(tools, work, self._tracer, self._recorder.graph)
        self._converted = Graph()
        self._ninja_moment = 0
        self._ninja_reason = ""
        self.graph = self._recorder.graph
        self.read: set[str] = set()
        self.new_probes: set[str] = set()

    def run(self) -> None:
        tools, request = self._tools, self._request
        inviting.require_declared(tools, self._recipe)
        self._converted, self.read = convert_source(
            tools, self._source, self._recipe, self._work, self._tracer, self._result
        )
        early = BackEnd(inviting.invocation(tools, self._recipe, True), self._work, self._tracer)
        description = None
        # A setup.py that runs CMake may answer any question with a whole build.
        if not self._recipe.cmake_folder():
            wanted = self._ask(early, "get_requires_for_build_wheel")
            inviting.require_locked(tools, self._recipe.build, wanted or (), ["patchelf"])
            # A recipe's options may name the version.
            description = self._metadata(early) if request.spec.recipe else None
        self._recipe = request.recipe(vars(description) if description else {})
        self._back_end = BackEnd(inviting.invocation(tools, self._recipe), self._work, self._tracer)
        (self._work.path / "dist").mkdir()
        name, trace = self._back_end.call("build_wheel", f"{ROOT}/dist", gate=self._gate)
        (self._result / "cmake.log").write_text(trace.output or trace.failure)
        if trace.failure and not self._placeholders:
            raise failure(trace)
        cmake.check_outcome(self._recipe, self._work, trace.output or trace.failure)
        self._conclude(trace, name)
        if not self.graph.description:
            self.graph.description = vars(description or self._metadata(early))
        build, adapted = self._recipe.build, Adaptation(**self._back_end.invocation.adaptation)
        if name:
            against_torch.require_gpu_code(build, self.graph, self._source.files)
        self.graph.notices = list(against_torch.notices(build, self.graph, adapted))

    def _ask(self, back_end: BackEnd, hook: str, *arguments: str) -> list[str] | str | None:
        answer, trace = back_end.call(hook, *arguments)
        if trace.failure:
            raise failure(trace)
        self.read |= analyse(trace, 0, str).used
        found: list[str] | str | None = answer
        return found

    def _metadata(self, back_end: BackEnd) -> Description:
        folder = self._work.path / "metadata"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        name = self._ask(back_end, "prepare_metadata_for_build_wheel", f"{ROOT}/metadata")
        if name:
            return describe((folder / str(name) / "METADATA").read_text("utf-8"))
        return describe(snapshot.stated_metadata(self._work.path / "source"))

    def _gate(self, process: Process, log: Log) -> Answer:
        if self._back_end.is_compiler(process):
            answer = self._recorder.answer(process)
            if answer == 0:
                self._history.note_step(log, process.moment)
            return answer
        if ninja_graph.is_building(process):
            return self._answer_ninja(process, log)
        if "TORCHWHEEL_PROGRAM" not in process.variables and not self._is_marked(process.program):
            return None
        output = self._recorder.output_of(process.program)
        program = self._programs.build(output) if output and not self._ninja_moment else None
        if program is None:
            self._ninja_reason = f"the build runs {process.name}"
        return [program, *process.arguments[1:]] if program else 126

    def _is_marked(self, path: str) -> bool:
        file = self._work.path / path
        if path.startswith(("/", "tools/")) or not file.is_file():
            return False
        content = file.read_bytes()
        return is_binary(content) and bool(self._placeholders.outputs_in(content))

    def _answer_ninja(self, process: Process, log: Log) -> Answer:
        # The steps after a failure are worth knowing too.
        goes_on = [f"{ROOT}/{process.program}", "-k0", *process.arguments[1:]]
        is_first = (
            not self._placeholders
            and (self._work.path / process.folder / "CMakeCache.txt").exists()
        )
        if not (self._request.spec.recipe and is_first and process.folder == "build"):
            return goes_on
        steps, goals = Steps(snapshot.ninja_file(self._work)), ninja_graph.goals(process)
        built = [f"build/{'all' if goal == 'install' else goal}" for goal in goals]
        if steps.waits_for_unsupported(built):
            return goes_on
        log.catch_up()
        self.graph = self._recorder.graph = graph = steps.graph
        self._ninja_moment = process.moment
        graph.generators = self._converted.generators
        graph.generators_need_row_python = self._converted.generators_need_row_python
        written = Trace(self._work.path, events=log.events).written
        snapshot.keep_configured(self._source, self._work, written, graph, self._result)
        graph.folder_links.pop(self._recipe.cmake_folder(), None)
        runner = GeneratorRunner(
            self._tools, self._source, self._recipe, self._work, self._tracer, graph, self._result
        )
        runner.run_all(steps.custom_commands(built))
        self.read |= runner.read
        ninja_graph.write_placeholders(graph, self._work, self._placeholders)
        install = [self._tools.program("cmake", "cmake"), "--install", f"{ROOT}/build"]
        return install if "install" in goals else 0

    def _conclude(self, trace: Trace, wheel: str | None) -> None:
        graph, work, recorder = self.graph, self._work, self._recorder
        last_moment = self._ninja_moment or recorder.last_moment
        usage = analyse(trace, last_moment, self._placeholders.output_named)
        reason = usage.slow_reason or self._ninja_reason
        if not self._ninja_moment:
            self._keep_tree(trace, usage.unused_copies)
        elif not reason:
            late = [unit for unit in graph.units if unit.moment]
            reason, read = unplanned_input(late, self._tracer, trace, self._ninja_moment)
            self.read |= read
        shipped = graph.built_from(link.output for link in graph.links)
        if wheel:
            known = {*self._source.files, *graph.configured}
            known |= {path for step in graph.generators for path in step.outputs}
            members = read_members(
                work.path / "dist" / wheel, work, usage, known, recorder.output_of
            )
            if graph.units and not members.has_binary and not reason:
                raise TorchwheelError(
                    f"The project compiles {len(graph.units)} files, and its wheel {wheel} holds "
                    "no binary. Check the destinations of its install rules."
                )
            self._take(members)
            reason, shipped = reason or members.slow_reason, graph.built_from(members.outputs)
        elif not reason:
            reason = "its build fails on placeholders"
        self.new_probes = recorder.possible_probes(shipped | self._programs.built)
        graph.slow_reason, graph.invocation = reason, vars(self._back_end.invocation)
        graph.unseen_programs = against_torch.unseen_programs(
            self._recipe.build, unseen_programs(trace)
        )
        self.read |= usage.used.union(*(each.read for each in self._programs.traces))
        if self._ninja_moment and self._tools.native_clang == native.KIND:
            native.add_twins(graph)

    def _keep_tree(self, trace: Trace, idle: Set[str]) -> None:
        graph, work = self.graph, self._work
        graph.lifetimes, late = self._history.settle(trace.events, self._recorder.last_moment)
        graph.generators = self._converted.generators
        graph.generators_need_row_python = self._converted.generators_need_row_python

        def is_wanted(path: str) -> bool:
            return path not in late and path not in idle and not self._is_marked(path)

        snapshot.keep_configured(self._source, work, trace.written, graph, self._result, is_wanted)
        graph.passing = sorted(
            p for p in trace.written - graph.configured.keys() if p not in self._source.files
        )
        self.read |= snapshot.behind_links(work, graph)
        if (work.path / "build/CMakeCache.txt").exists() and (
            work.path / "build/build.ninja"
        ).exists():
            targets = targets_of(snapshot.ninja_file(work))
            steps: list[Archive | Link] = [*graph.archives, *graph.links]
            for step in steps:
                step.target = targets.get(step.output, step.target)
            graph.other_targets = sorted(set(targets.values()))
        graph.units.sort(key=lambda unit: unit.output)

    def _take(self, members: Members) -> None:
        graph = self.graph
        graph.description, graph.installed = vars(members.description), members.installed
        for path in members.written:
            kept = self._result / "configured" / path
            graph.configured[path] = keep(self._work, self._work.path / path, kept)
        self.read |= members.changed
