#!/usr/bin/env python3
"""Usage: check.py BUILD_FOLDER [PAGE...]

Runs the examples of the README and the manual against an installed copy of the build, and checks
their links. docs/building.md ("The manual's examples") says how to write an example.
"""
import concurrent.futures
import dataclasses
import os
import platform
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INDEX = ROOT / "docs/README.md"
PROCESSORS = {"x86-64": "x86_64", "aarch64": "aarch64"}
FENCED = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.M | re.S)
FILE_NAME = re.compile(r"(?:/\*|//|#) ([\w-]+\.\w+)(?: \*/)?\n")
VARYING = re.compile(r"(0x[0-9a-f]{4,}|\d+\.\d+(?= s\)))")  # addresses and times
ELISION = "[...]"

# The real scripts would build the project again. scripts/test is what runs this test, and examples of
# scripts/aarch64 are marked to run only on that processor.
STAND_INS = {"run": 'exec crashtest "$@"', "test": "exit 0", "aarch64": 'exec "$@"'}


@dataclasses.dataclass
class Command:
    line: int
    text: str
    output: "str | None"  # None if the page does not show it
    status: int = 0


@dataclasses.dataclass
class Block:
    line: int
    language: str
    marks: list
    text: str

    def file_name(self):
        match = FILE_NAME.match(self.text)
        return match and match[1]

    def is_run(self):
        return self.language in ("console", "sh") and "not-run" not in self.marks

    def suits_this_processor(self):
        return all(PROCESSORS[mark] == platform.machine() for mark in self.marks if mark in PROCESSORS)

    def commands(self):
        if self.language == "sh":
            return [Command(self.line, self.text, None)]
        commands = []
        for match in re.finditer(r"^\$ ((?:[^\n]*\\\n)*[^\n]*)\n(.*?)(?=^\$ |\Z)", self.text, re.M | re.S):
            if match[1] == "echo $?":
                commands[-1].status = int(match[2])
            else:
                commands.append(Command(self.line + line_of(match), match[1], match[2]))
        return commands


def line_of(match):
    return match.string.count("\n", 0, match.start()) + 1


def blocks_of(page):
    for match in FENCED.finditer(page.read_text()):
        language, *marks = match[2].split() or [""]
        yield Block(line_of(match), language, marks, re.sub(f"(?m)^{match[1]}", "", match[3]))


def prose_of(page):
    return FENCED.sub(lambda match: "\n" * match[0].count("\n"), page.read_text())


def missing_part(shown, output):
    """Returns the first part of the shown output that the real one lacks, or None."""
    output = " ".join(output.split())
    parts = [" ".join(part.split()) for part in shown.split(ELISION)]
    position = 0
    for index, part in enumerate(parts):
        pattern = "".join(r"[0-9a-fx.]+" if odd % 2 else re.escape(piece)
                          for odd, piece in enumerate(VARYING.split(part)))
        pattern = ("^" if index == 0 else "") + pattern + ("$" if index == len(parts) - 1 else "")
        match = re.compile(pattern).search(output, position)
        if not match:
            return part
        position = match.end()
    return None


def try_command(command, folder, environment):
    """Returns what is wrong with it, or None."""
    result = subprocess.run(["timeout", "120", "bash", "-eo", "pipefail", "-c", command.text],
                            cwd=folder, env=environment, stdin=subprocess.DEVNULL, check=False,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if result.returncode != command.status:
        problem = f"the status is {result.returncode}, not {command.status}"
    elif command.output is not None and (part := missing_part(command.output, result.stdout)) is not None:
        problem = f'the output differs at "{part}"'
    else:
        return None
    return f"{problem}\n$ {command.text}\n{result.stdout}"


def make_folder(folder):
    """Makes it look like the top of a checkout."""
    (folder / "scripts").mkdir(parents=True)
    for name in ("crashers", "examples", "harness", "include"):
        (folder / name).symlink_to(ROOT / name)
    for name, body in STAND_INS.items():
        (folder / "scripts" / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / "scripts" / name).chmod(0o755)


def check_examples(page, folder, environment):
    blocks = list(blocks_of(page))
    opening = next((block for block in blocks if not block.file_name()), None)
    if page != INDEX and not (opening and opening.is_run()):
        yield 1, "the page does not open with an example that runs"
    for block in blocks:
        for mark in set(block.marks) - {"not-run", *PROCESSORS}:
            yield block.line, f"unknown mark {mark}"
        if block.file_name():
            (folder / block.file_name()).write_text(block.text)
        elif block.is_run() and block.suits_this_processor():
            if not block.commands():
                yield block.line, "the example has no command"
            for command in block.commands():
                if problem := try_command(command, folder, environment):
                    yield command.line, problem


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def check_links(page):
    linked = set()
    for match in re.finditer(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose_of(page)):
        target = (page.parent / match[1]).resolve() if match[1] else page
        linked.add(target)
        if not target.exists():
            yield line_of(match), f"there is no file {match[1]}"
        elif match[2] and match[2] not in anchors_of(target):
            yield line_of(match), f"{target.name} has no heading #{match[2]}"
    if page == INDEX:
        for other in sorted(set(INDEX.parent.glob("*.md")) - linked - {INDEX}):
            yield 1, f"the index lacks {other.name}"


def install(build, prefix):
    """Returns an environment in which the installed copy is the one that is found."""
    subprocess.run([os.environ.get("CMAKE_COMMAND", "cmake"), "--install", build, "--prefix", prefix],
                   check=True, stdout=subprocess.DEVNULL)
    libraries = next(prefix.rglob("libcrashtest.so")).parent
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith(("CRASHTEST_", "CTEST_", "GTEST_", "CMOCKA_", "TEST_"))}
    # The interpreter itself, since a version manager's wrapper takes seconds to start under ptrace.
    (prefix / "bin/python3").symlink_to(sys.executable)
    for name, folder in (("PATH", prefix / "bin"), ("LD_LIBRARY_PATH", libraries),
                         ("PKG_CONFIG_PATH", libraries / "pkgconfig"), ("CMAKE_PREFIX_PATH", prefix)):
        environment[name] = os.pathsep.join(filter(None, [str(folder), environment.get(name)]))
    return environment | {"LC_ALL": "C"}


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    pages = [Path(name).resolve() for name in sys.argv[2:]]
    pages = pages or [ROOT / "README.md", *sorted(INDEX.parent.glob("*.md"))]
    with tempfile.TemporaryDirectory(prefix="crashtest-docs-") as temporary:
        environment = install(sys.argv[1], Path(temporary, "prefix"))
        folders = [Path(temporary, str(number)) for number in range(len(pages))]
        for folder in folders:  # before any fork, which would keep a script open for writing
            make_folder(folder)

        def check(page, folder):
            problems = [*check_examples(page, folder, environment), *check_links(page)]
            return [f"{os.path.relpath(page, ROOT)}:{line}: {problem}" for line, problem in problems]

        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            problems = [problem for found in pool.map(check, pages, folders) for problem in found]
    print(*problems, f"pages: {len(pages)}, problems: {len(problems)}", sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
