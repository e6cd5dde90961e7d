"""Process pools and data loaders that do their work in this process, one task after another.

A child may not start a process. This way their tasks meet the same limits and confinement as any
other code, in an order that is the same on every run.
"""

from __future__ import annotations

import copy
import importlib.util
import itertools
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, TypeVar

T = TypeVar("T")
Task = Callable[..., Any]


def install() -> None:
    """Adapt each module when it is imported. Most code needs none of them, and they are slow."""
    for name in _ADAPTERS.keys() & sys.modules.keys():
        _ADAPTERS[name](sys.modules[name])
    sys.meta_path.insert(0, _AdaptingFinder())


class _AdaptingFinder:
    def __init__(self) -> None:
        self._finding = ""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in _ADAPTERS or name == self._finding:
            return None
        self._finding = name
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._finding = ""
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                execute(module)
                _ADAPTERS[name](module)

            vars(spec.loader)["exec_module"] = execute_and_adapt
        return spec


def _sent(value: T) -> T:
    """Return a value as another process would get it: a copy, or an error for a lambda."""
    if isinstance(value, FunctionType) and "<" not in value.__qualname__:
        return value  # pickle cannot find a reference function that stands in for the student's
    return pickle.loads(pickle.dumps(value))


def _call(function: Task, arguments: Iterable[Any], keywords: dict[str, Any] | None = None) -> Any:
    return _sent(_sent(function)(*_sent(tuple(arguments)), **_sent(keywords or {})))


class FinishedResult:
    """An `AsyncResult` of work that is done at once."""

    def __init__(self, work: Task, callback: Task | None, error_callback: Task | None) -> None:
        self._error: Exception | None = None
        try:
            self._value = work()
        except Exception as error:
            self._error = error
        if listener := error_callback if self._error else callback:
            listener(self._error or self._value)

    def get(self, timeout: float | None = None) -> Any:
        if self._error:
            raise self._error
        return self._value

    def wait(self, timeout: float | None = None) -> None:
        pass

    def ready(self) -> bool:
        return True

    def successful(self) -> bool:
        return self._error is None


class SerialPool:
    """Has the methods of `multiprocessing.Pool`."""

    def __init__(
        self,
        processes: int | None = None,
        initializer: Task | None = None,
        initargs: Iterable[Any] = (),
        maxtasksperchild: int | None = None,
        context: object = None,
    ) -> None:
        if processes is not None and processes < 1:
            raise ValueError("Number of processes must be at least 1")
        self._processes, self._running = processes or 1, True
        if initializer:
            initializer(*initargs)

    def apply(self, func: Task, args: Iterable[Any] = (), kwds: Any = None) -> Any:
        return self.apply_async(func, args, kwds).get()

    def map(self, func: Task, iterable: Iterable[Any], chunksize: object = None) -> list[Any]:
        return self.map_async(func, iterable).get()

    def starmap(self, func: Task, iterable: Iterable[Any], chunksize: object = None) -> list[Any]:
        return self.starmap_async(func, iterable).get()

    def imap(self, func: Task, iterable: Iterable[Any], chunksize: object = 1) -> Iterator[Any]:
        results = [self.apply_async(func, (item,)) for item in iterable]
        return (result.get() for result in results)

    imap_unordered = imap

    def apply_async(
        self,
        func: Task,
        args: Iterable[Any] = (),
        kwds: Any = None,
        callback: Task | None = None,
        error_callback: Task | None = None,
    ) -> FinishedResult:
        return self._finish(lambda: _call(func, args, kwds), callback, error_callback)

    def map_async(
        self, func: Task, iterable: Iterable[Any], *more: Any, **options: Any
    ) -> FinishedResult:
        return self.starmap_async(func, zip(iterable), *more, **options)

    def starmap_async(
        self,
        func: Task,
        iterable: Iterable[Any],
        chunksize: object = None,
        callback: Task | None = None,
        error_callback: Task | None = None,
    ) -> FinishedResult:
        def work() -> list[Any]:
            return _sent(list(itertools.starmap(_sent(func), _sent(list(iterable)))))

        return self._finish(work, callback, error_callback)

    def _finish(self, work: Task, *callbacks: Task | None) -> FinishedResult:
        if not self._running:
            raise ValueError("Pool not running")
        return FinishedResult(work, *callbacks)

    def close(self, *_: object) -> None:
        self._running = False

    terminate = __exit__ = close

    def join(self) -> None:
        if self._running:
            raise ValueError("Pool is still running")

    def __enter__(self) -> SerialPool:
        return self


def _adapt_pool(module: ModuleType) -> None:
    # Not by replacing the class, which ThreadPool needs.
    def new(cls: type, *arguments: Any, **options: Any) -> object:
        is_threaded = issubclass(cls, module.ThreadPool)
        return object.__new__(cls) if is_threaded else SerialPool(*arguments, **options)

    module.Pool.__new__ = staticmethod(new)


def _adapt_executor(module: ModuleType) -> None:
    from concurrent.futures import Executor, Future

    class ProcessPoolExecutor(Executor):
        def __init__(
            self,
            max_workers: int | None = None,
            mp_context: object = None,
            initializer: Task | None = None,
            initargs: Iterable[Any] = (),
            max_tasks_per_child: int | None = None,
        ) -> None:
            self._pool = SerialPool(max_workers, initializer, initargs)

        def submit(self, fn: Task, /, *arguments: Any, **keywords: Any) -> Future[Any]:
            future: Future[Any] = Future()
            self._pool.apply_async(fn, arguments, keywords, future.set_result, future.set_exception)
            return future

        def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
            self._pool.close()

    vars(module)["ProcessPoolExecutor"] = ProcessPoolExecutor


def _adapt_data_loader(module: ModuleType) -> None:
    iterate = module.DataLoader.__iter__

    def iterate_without_workers(loader: Any) -> Any:
        if loader.num_workers:  # a copy, so that a check still finds what the student asked for
            loader = copy.copy(loader)
            vars(loader).update(num_workers=0, timeout=0, persistent_workers=False)
        return iterate(loader)

    module.DataLoader.__iter__ = iterate_without_workers


_ADAPTERS = {
    "multiprocessing.pool": _adapt_pool,
    "concurrent.futures.process": _adapt_executor,
    "torch.utils.data.dataloader": _adapt_data_loader,
}
