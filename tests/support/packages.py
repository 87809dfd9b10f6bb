"""The files of installed packages, as each package manager lays them out."""

import json

from waypost.config.trust import approve

SITE = ".venv/lib/python3.12/site-packages"
VENV = {".venv/pyvenv.cfg": "home = /usr/bin\n", ".gitignore": ".venv\nnode_modules\n"}


def wheel(name, version, files, *, site=SITE, requires=(), listed=()):
    info = f"{name}-{version}.dist-info"
    files = {**files, f"{info}/METADATA": "".join(f"Requires-Dist: {each}\n" for each in requires)}
    files[f"{info}/RECORD"] = "".join(f"{path},,\r\n" for path in (*files, *listed))
    return below(site, files)


def npm(name, version, files, *, at=None, **fields):
    manifest = json.dumps({"name": name, "version": version, **fields})
    return below(at or f"node_modules/{name}", {"package.json": manifest, **files})


def cargo_lock(*crates, needs):
    source = "registry+https://example.com/index"
    rows = [f'name = "{name}"\nversion = "{version}"\nsource = "{source}"' for name, version in crates]
    rows.append(f'name = "app"\nversion = "0.1.0"\ndependencies = {json.dumps(needs)}')
    return "".join(f"[[package]]\n{row}\n" for row in rows)


def below(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def lay_out(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target, target_is_directory=target.is_dir())


def trust(project):
    approve(project.root, [], package_caches=True)


def place(project, text):
    """The printed locator of what reading this gives, without its version."""
    return str(project.workspace.reader().read(text)[0].locator)
