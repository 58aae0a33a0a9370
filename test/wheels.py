"""Tiny wheels, so that installing can be tested without a network."""

import zipfile


def write_wheel(folder, name, version, code="", module=None):
    stem = f"{name.replace('-', '_')}-{version}"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{stem}-py3-none-any.whl"
    files = {
        f"{module or name}/__init__.py": f"__version__ = '{version}'\n{code}",
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{stem}.dist-info/RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as wheel:
        for inside, text in files.items():
            wheel.writestr(inside, text)
    return path


def write_index(folder, **versions):
    """A package index on disk, and its address."""
    for name, version in versions.items():
        wheel = write_wheel(folder / name, name, version)
        (folder / name / "index.html").write_text(f'<a href="{wheel.name}">{wheel.name}</a>')
    return folder.as_uri()


def forget_pip_settings(monkeypatch, environment):
    for name in [name for name in environment if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
