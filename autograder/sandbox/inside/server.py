"""The warm process that forks a fresh child for each sandbox; or, without fork, the child itself.

It is started afresh rather than forked from the grader, so it inherits no key, no open file
and no environment variable.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any, NoReturn

from autograder.sandbox.inside import audit, libraries
from autograder.sandbox.inside.link import Link
from autograder.sandbox.scratch import Scratch


def main(policy: dict[str, Any], home: str, control: int) -> None:
    scratch = Scratch(home)
    role = importlib.import_module(policy["role"]).Role
    role.warm([])
    allowed, guards = policy["allowed"], policy["guards"]
    names = None if allowed is None else libraries.with_dependencies(["numpy", *allowed])
    readable = [*libraries.readable(names, policy["hide"]), os.path.realpath(scratch.data)]

    def serve(link: Link, gaps: list[str]) -> NoReturn:
        os.chdir(scratch.path)
        if names is not None and "imports" in guards:
            sys.meta_path.insert(0, libraries.ImportGuard(allowed, names))
        if gaps and "audit" in guards:
            audit.install(readable, scratch.path)
        sys.dont_write_bytecode = True
        worker = role(link)
        link.send(b"A", b"")
        while True:
            request = link.receive()
            link.reply(getattr(worker, request.pop("op"))(**request))

    if "fork" not in guards:
        serve(Link(*_take_standard_streams(), forked=False), ["files", "system"])
    try:
        _fork_children(policy, readable, scratch, socket.socket(fileno=control), role, serve)
    finally:
        scratch.remove()


def _take_standard_streams() -> tuple[int, int]:
    pipes = os.dup(0), os.dup(1)
    _silence()
    return pipes


def _silence() -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    os.close(nothing)


def _fork_children(
    policy: dict[str, Any],
    readable: list[str],
    scratch: Scratch,
    control: socket.socket,
    role: Any,
    serve: Callable[[Link, list[str]], NoReturn],
) -> None:
    from autograder.sandbox.inside.linux import Confinement

    confinement = Confinement(policy, readable, scratch.path)
    gaps = confinement.gaps()

    def settle() -> None:
        confinement.measure()
        gc.collect()
        gc.freeze()  # or a child's first collection would copy every page

    def tell(value: Any) -> None:
        control.send(json.dumps(value).encode())

    settle()
    with contextlib.suppress(ConnectionError):
        tell(gaps)
        while True:
            message, channels, _, _ = socket.recv_fds(control, 4096, 1)
            if not message:
                return
            if modules := json.loads(message):
                role.warm(modules)
                settle()
            child = os.fork()
            if not child:
                try:
                    _silence()
                    control.detach()
                    confinement.apply(channels[0])
                    serve(Link(channels[0], channels[0], forked=True), gaps)
                finally:
                    os._exit(70)
            os.close(channels[0])
            try:
                tell(child)
                control.recv(1)
            finally:
                os.kill(child, signal.SIGKILL)
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child, signal.SIGKILL)
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            scratch.reset()
            tell(status)
