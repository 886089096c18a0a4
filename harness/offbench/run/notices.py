"""What a run says of its devices: which it uses, and why a GPU is not among them."""

from rich.console import Console

from offbench.analysis.cases import KIND_ORDER, Place, grouped
from offbench.doctor.node import diagnose, diagnosis_text
from offbench.errors import OffbenchError
from offbench.run.plan import Plan
from offbench.run.targets import HOST, Target, has_gpu, intended_kind
from offbench.toolchains import gpus
from offbench.words import listed

WARNING_STYLE = "bold yellow"


def _is_stranded(target: Target, plan: Plan) -> bool:
    """Whether a build that is meant for a GPU can't use one, although the node has one."""
    meant = plan.options.device != HOST and intended_kind(target.config) == "gpu"
    if not meant or has_gpu([target]) or (target.trouble and target.trouble[0] != "crashed"):
        return False
    try:  # The doctor looks on the PCI bus before it asks any driver.
        return has_gpu(plan.targets) or diagnose(target.build).outcome.verdict != "no-gpu"
    except OffbenchError:
        return False


def _why_no_gpu(plan: Plan) -> str:
    """Where no config that should use a GPU fails to."""
    if plan.options.device == HOST or has_gpu(plan.targets):
        return "No GPU was asked for"
    has_looked = any(intended_kind(t.config) == "gpu" and not t.trouble for t in plan.targets)
    if not has_looked and (vendors := gpus.vendors()):
        return f"No GPU: this node has one from {listed(sorted(vendors))}, but no build for it ran"
    return "No GPU was found"


def _gpu_warning(plan: Plan, kinds: set[str], stranded: list[Target]) -> str:
    """Empty where every config that should run on a GPU does."""
    configs = " and ".join(target.config for target in stranded)
    trouble = f"{configs} can't use this node's GPU (offbench doctor says why)"
    if "gpu" in kinds:
        return f"{trouble}." if stranded else ""
    cause = f"No GPU: {trouble}" if stranded else _why_no_gpu(plan)
    emulated = ", emulated devices included" if "emulated" in kinds else ""
    return f"{cause}: all figures are the CPU's{emulated}."


def introduce(plan: Plan, folder: str, console: Console) -> str:
    """Says where the run will measure, and returns the warning that it must also end with."""
    used = dict.fromkeys((job.target.config, job.device) for job in plan.jobs if not job.obstacle)
    places = [Place(config, "", "", "", d.number, d.kind, d.name) for config, d in used]
    places.sort(key=lambda place: KIND_ORDER[place.kind])
    stranded = [target for target in plan.targets if _is_stranded(target, plan)]
    if warning := _gpu_warning(plan, {place.kind for place in places}, stranded):
        console.print(warning, style=WARNING_STYLE, soft_wrap=True)
    for target in stranded:
        console.print(f"\n{diagnosis_text(target.build).rstrip()}\n", soft_wrap=True)
    console.print(f"Suite {plan.suite.name}, into {folder}", soft_wrap=True)
    for label, alike in grouped(places, lambda place: place.label).items():
        console.print(f"  on {label}: {', '.join(place.config for place in alike)}")
    return warning


def no_case(plan: Plan, configs: list[str]) -> str:
    names = ", ".join(dict.fromkeys(configs))
    said = f"suite {plan.suite.name} has no case for --device {plan.options.device} with {names}."
    entries = plan.suite.entries
    needs_gpu = entries and all(entry.when == "gpu" or entry.on == ("gpu",) for entry in entries)
    if needs_gpu and plan.targets and not has_gpu(plan.targets):
        return f"{said} Its cases need a GPU, and none was found: offbench doctor says why."
    return said


def idle_configs(plan: Plan) -> str:
    """A sentence on the configs that --config named in vain, if there are any."""
    used = {job.target.config for job in plan.jobs}
    idle = [config for config in plan.options.configs if config not in used]
    return f"Not run: {no_case(plan, idle)}" if idle else ""
