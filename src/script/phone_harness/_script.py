"""Runs the helpers, the agent's own helpers and then the script, each as a module."""

from __future__ import annotations

import builtins
import gc
import os
import sys

from ._pipe import Pipe, Unsupported
from ._site_packages import SitePackages
from ._source import Source, print_error

Module = type(sys)


def prepare(confined: bool) -> Pipe:
    """Does what has to come before a lock-down."""
    pipe = Pipe()
    if sys.platform == "linux":
        limit_memory(pipe.setup["memoryLimit"], confined)
    if not confined:
        sys.meta_path.append(SitePackages())
    sys.argv = ["script.py"]
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    return pipe


def limit_memory(limit: int, confined: bool) -> None:
    import resource

    # Unlike a limit on address space, this one spares programs that reserve far more than they use (Node, Java).
    limits = {resource.RLIMIT_DATA: limit}
    if confined:
        # Shared mappings do not count as data, and a core dump would be a written file.
        limits.update({resource.RLIMIT_AS: 2 * limit, resource.RLIMIT_CORE: 0})
    for kind, wanted in limits.items():
        soft, hard = resource.getrlimit(kind)
        resource.setrlimit(kind, (wanted if soft == resource.RLIM_INFINITY else min(soft, wanted), hard))
    try:
        # If the machine runs out of memory all the same, the kernel ends the script rather than the host.
        with open("/proc/self/oom_score_adj", "wb", buffering=0) as score:
            score.write(b"1000")
    except OSError:
        pass


def run(pipe: Pipe) -> None:
    helpers = sys.modules["phone_harness.helpers"] = Module("phone_harness.helpers")
    vars(sys.modules["phone_harness"])["helpers"] = helpers
    vars(helpers).update(_call=pipe.call, Unsupported=Unsupported)
    exec(compile(pipe.setup["prelude"], "<helpers>", "exec", dont_inherit=True), vars(helpers))
    # From here on, the collector sees only what the script makes.
    gc.freeze()
    known_modules = {*sys.modules, "agent_helpers"}

    job = pipe.receive()
    script = Source("script.py", job["code"])
    agent_helpers = Source("agent_helpers.py", job["agentHelpers"] or "")
    try:
        # First, so that nothing runs ahead of a syntax error.
        code = script.compile()
        if agent_helpers.text:
            add_agent_helpers(agent_helpers, helpers)
        main = script.new_module("__main__")
        # Names that are slow to load are given only to a script that mentions them.
        on_demand = [name for name in vars(helpers).get("_ON_DEMAND", ()) if name in script.text]
        vars(main).update({name: getattr(helpers, name) for name in [*helpers.__all__, *on_demand]})
        exec(code, vars(main))
    except SystemExit:
        raise
    except BaseException as error:
        print_error(error, [script, agent_helpers])
        sys.exit(1)
    if known_modules.issuperset(sys.modules):
        skip_shutdown_if_idle()


def skip_shutdown_if_idle() -> None:
    """Python's shutdown takes longer than a short script.

    Without an import there can be no threads or exit handlers, which leaves it only flushes and finalizers to run.
    """
    if any(hasattr(type(each), "__del__") for each in gc.get_objects()):
        return
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except (AttributeError, OSError, ValueError):  # The script has replaced or closed one.
        return
    os._exit(0)


def add_agent_helpers(source: Source, helpers: object) -> None:
    module = source.new_module("agent_helpers")
    module.__file__ = os.path.join(os.environ["PH_AGENT_WORKSPACE"], source.name)
    exec(source.compile(), vars(module))
    public = {name: value for name, value in vars(module).items() if not name.startswith("_")}
    vars(helpers).update(public, __all__=[*vars(helpers)["__all__"], *public])
