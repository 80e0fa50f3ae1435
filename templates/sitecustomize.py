"""Has Python import the project from the checkout that phaseline checks, whichever checkout is installed."""


def _isolate():
    import importlib.machinery
    import importlib.util
    import os
    import sys

    here = os.path.dirname(os.path.abspath(__file__))
    with open(os.path.join(here, "checkouts"), encoding="utf-8") as file:
        own, others, *sources = file.read().split("\n")
    tops = [own] + [top for top in others.split("\0") if top]
    prefixes = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]

    def within(path, folder):
        return path == folder or path.startswith(folder + os.sep)

    def moved(path):
        """The same place in our checkout, for a path in another. An environment that lies there stays."""
        real = os.path.realpath(path)
        top = max((top for top in tops if within(real, top)), key=len, default=own)
        installed = any(within(real, prefix) and prefix.startswith(top + os.sep) for prefix in prefixes)
        return path if top == own or installed or within(real, here) else own + real[len(top) :]

    class Redirected:
        """The import hook of an editable install."""

        def __init__(self, finder):
            self.finder = finder

        def __getattr__(self, name):
            return getattr(self.finder, name)

        def find_spec(self, name, path=None, target=None):
            spec = self.finder.find_spec(name, path, target)
            if not spec or not spec.origin or moved(spec.origin) == spec.origin:
                return spec
            if os.path.exists(moved(spec.origin)):
                return importlib.util.spec_from_file_location(name, moved(spec.origin))
            cause = "No module named %r in the checkout under test; %s is another checkout's" % (name, spec.origin)
            raise ModuleNotFoundError(cause, name=name)

    sys.path[:] = [moved(path) for path in sys.path]
    for at, finder in enumerate(sys.meta_path):
        if "editable" in str(getattr(finder, "__module__", "")):
            sys.meta_path[at] = Redirected(finder)
            for paths in getattr(sys.modules.get(finder.__module__), "NAMESPACES", {}).values():
                paths[:] = [moved(path) for path in paths]

    # An environment that other checkouts share may hold a copy of the project, such as its last release.
    if not within(prefixes[0], own):
        packages = [at for at, path in enumerate(sys.path) if path.endswith(("site-packages", "dist-packages"))]
        at = min(packages, default=len(sys.path))
        sys.path[at:at] = [source for source in sources if source not in sys.path[:at]]

    # This module hides any other of its name, which is run in its turn.
    rest = [path for path in sys.path if not os.path.exists(os.path.join(path, "checkouts"))]
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", rest)
    if hidden and hidden.loader:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))


_isolate()
