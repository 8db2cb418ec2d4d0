"""Planted in the services by PYTHONPATH: a stage fails on a story whose id says how.

An id starts "SERVICE-HOW". It has its effect only while the file named by SABOTAGE exists.
"""

import os
import signal
import sys
from importlib import import_module
from pathlib import Path


def story_id(subject):
    return subject.story.id if hasattr(subject, "story") else "an edit"


STEPS = {
    "translation": ("newsloom_services.translation", "Translation", "_step", story_id),
    "clustering": ("newsloom.model.events", "EventTracker", "decide", story_id),
    "topics": ("newsloom.model.topics", "TopicTracker", "decide", lambda x: x.story_id),
}


def plant(service, module, name, method, id_of):
    stage = getattr(import_module(module), name)
    sound = getattr(stage, method)

    def faulty(self, subject):
        target, how, *_ = f"{id_of(subject)}-".split("-")
        if target == service and Path(os.environ["SABOTAGE"]).exists():
            if how == "dies":
                os.kill(os.getpid(), signal.SIGKILL)
            if how == "cramped":
                raise import_module("newsloom.errors").TemporaryFileError("TMPDIR", "it is full")
            raise OSError("No space left on device") if how == "outage" else ZeroDivisionError(how)
        return sound(self, subject)

    setattr(stage, method, faulty)


if (service := sys.orig_argv[-1]) in STEPS:
    plant(service, *STEPS[service])
