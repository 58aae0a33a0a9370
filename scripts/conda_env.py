"""Build a conda-forge environment from a file like environment.yml, without conda.

Run by `dev.py` in a small virtual environment that holds py-rattler and PyYAML:
`conda_env.py FILE PREFIX [SPEC...]`, where a SPEC replaces the file's line for that package.
"""

import asyncio
import sys
from pathlib import Path

import rattler
import yaml  # type: ignore[import-untyped, unused-ignore]
from rattler.shell import ActivationVariables, Shell, activate


async def build(definition: Path, prefix: Path, overrides: list[str]) -> None:
    listed = yaml.safe_load(definition.read_text(encoding="utf-8"))
    specs = {spec.split()[0]: spec for spec in [*listed["dependencies"], *overrides]}
    records = await rattler.solve(
        listed["channels"], list(specs.values()), virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, execute_link_scripts=True, show_progress=False)
    script = activate(prefix, ActivationVariables(), Shell.bash).script
    (prefix / "activate.sh").write_text(script, encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(build(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
