"""Set Up Dependencies."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import parameters as p
from ufa.core.errors import UfaError
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job
    from ufa.core.environment.inspection import Finding


class SetUp(Algorithm):
    key = "setup"
    title = tr("Set Up Dependencies")
    summary = tr("Shows which packages are present, and installs those that QGIS does not ship.")
    manual = tr(
        "Blocks, trips and the descriptions of trips, places and buildings need nothing more. The "
        "Identify algorithms need the learning packages, which take about 0.5 GB of disk. Imagery "
        "and text also need PyTorch: about 2 GB in all, or 7 GB with a GPU build.\n\n"
        "Packages go into a private folder in your QGIS profile, and run in a separate process. "
        "QGIS's own packages are never changed, and no restart is needed. If an install fails or "
        "is cancelled, what you had before stays."
    )
    keywords = tr("install, packages, pip, requirements, torch, scikit-learn, mirror, offline")
    numbers: ClassVar = {"MISSING_COUNT": tr("Packages that are absent or broken")}

    def parameters(self) -> list[p.Parameter]:
        return [
            p.choice(
                "INSTALL",
                tr("Install"),
                tr(
                    "nothing: only report, without using the network. learning: for the Identify "
                    "algorithms. all: for imagery and text too."
                ),
                ["nothing", "learning", "all"],
                "nothing",
            ),
            p.text(
                "MIRROR",
                tr("Package mirror"),
                tr("The address of a PyPI mirror, which usually ends in /simple."),
            ),
            *p.advanced(
                p.path(
                    "WHEELS",
                    tr("Folder of wheels"),
                    tr("Install from the .whl files in this folder, without using the network."),
                    folder=True,
                ),
                p.flag(
                    "GPU",
                    tr("PyTorch for an NVIDIA GPU"),
                    tr("A much larger download. Otherwise PyTorch is built for the CPU."),
                    False,
                ),
                p.text(
                    "TORCH_INDEX",
                    tr("PyTorch index"),
                    tr("The address of the index for one build of PyTorch, or of a mirror of it."),
                ),
            ),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.interpreter import (
            named_python,
            packages_home,
            worker_interpreter,
        )
        from ufa.core.environment import packages
        from ufa.core.environment.inspection import Finding, inspect
        from ufa.core.environment.install import Source, install
        from ufa.core.environment.interpreter import base_interpreter, private_folder

        python = base_interpreter(named_python())
        folder = private_folder(named_python(), packages_home())
        if job["INSTALL"] == "nothing":
            findings = inspect(worker_interpreter(), packages.ALL, job.progress)
        else:
            wheels = Path(job["WHEELS"]).absolute() if job["WHEELS"] else None
            if wheels and not any(wheels.glob("*.whl")):
                raise UfaError(tr("{input} holds no .whl file.", input=job.label("WHEELS")))
            source = Source(
                _address(job, "MIRROR"), wheels, _address(job, "TORCH_INDEX"), job["GPU"]
            )
            # The new folder replaces the old, and must not take away what that held.
            everything = job["INSTALL"] == "all" or (folder / "torch").is_dir()
            wanted = packages.ALL if everything else packages.LEARNING
            findings = install(python, folder, wanted, source, job.progress)
            findings += [Finding(each, None, None) for each in packages.ALL if each not in wanted]
        job.progress.info(tr("Python: {path}", path=python.executable))
        if folder.is_dir():
            job.progress.info(tr("Private packages: {path}", path=folder))
        _report(job, findings)


def _address(job: Job, name: str) -> str | None:
    address = (job[name] or "").strip()
    if address and not address.startswith(("https://", "http://", "file:")):
        raise UfaError(tr("{input} must begin with https://.", input=job.label(name)))
    return address or None


def _report(job: Job, findings: list[Finding]) -> None:
    from ufa.algorithms.provider import algorithm_classes
    from ufa.core.environment.packages import LEARNING

    for finding in findings:
        job.progress.info(str(finding))
    missing = {each.package.module: each.package for each in findings if not each.version}
    job.results["MISSING_COUNT"] = len(missing)
    for algorithm in algorithm_classes():
        if lacking := [missing[module] for module in algorithm.needs if module in missing]:
            job.progress.warn(
                tr(
                    "{algorithm} lacks {packages}. Run this again with Install set to “{choice}”.",
                    algorithm=algorithm.title,
                    packages=", ".join(package.name for package in lacking),
                    choice="learning" if set(lacking) <= set(LEARNING) else "all",
                )
            )
    if not missing:
        job.progress.info(tr("Every algorithm has what it needs."))
    elif "torch" in missing or "transformers" in missing:
        job.progress.info(tr("To use imagery or posts in any algorithm, install “all”."))
