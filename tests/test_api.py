"""Every public name has an entry in the reference, a full docstring and an example that runs.

pytest runs the docstrings' examples itself, as doctests.
"""

import dataclasses
import doctest
import inspect
import re
import typing

import pytest

import pu_lib
from pu_lib.paths import ROOT

REFERENCE = ROOT / "docs/api.md"
ENTRY = r"(?m)^\.\. (?:autofunction|autoclass|py:data):: pu_lib\.(\S+)\n((?:   .*\n|\n)*)"
ENTRIES = dict(re.findall(ENTRY, REFERENCE.read_text("utf-8")))
INTERNAL = {"takes_unlabeled"}  # what our estimators ask of each other
PUBLIC = {name: getattr(pu_lib, name) for name in pu_lib.__all__}
CLASSES = {name: value for name, value in PUBLIC.items() if inspect.isclass(value)}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if inspect.isfunction(value)}


def is_ours(value):
    return getattr(value, "__module__", "").startswith("pu_lib")


def members(cls):
    """The public methods and properties that we wrote, inherited ones included."""
    found = {}
    for name, member in inspect.getmembers(cls):
        function = member.fget if isinstance(member, property) else member
        public = name == "__call__" or not name.startswith("_")
        if public and name not in INTERNAL and inspect.isroutine(function) and is_ours(function):
            found[name] = member
    return found


MEMBERS = {f"{c}.{name}": member for c in CLASSES for name, member in members(PUBLIC[c]).items()}
ROUTINES = FUNCTIONS | {name: m for name, m in MEMBERS.items() if not isinstance(m, property)}
DOCUMENTED = CLASSES | FUNCTIONS | MEMBERS


def section(value, title):
    """The text under one numpydoc heading."""
    parts = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(value.__doc__ or ""))
    return dict(zip(parts[1::2], parts[2::2], strict=True)).get(title, "")


def described(value, title):
    """The names under one heading that have an indented description."""
    heads = re.findall(r"(?m)^(\S.*)\n +\S", section(value, title))
    return {name for head in heads for name in re.findall(r"\w+", head.partition(":")[0])}


def arguments(value):
    return inspect.signature(value).parameters.keys() - {"self"}


def our_classes_in(annotation):
    if inspect.isclass(annotation) and is_ours(annotation):
        return {annotation}
    return {cls for part in typing.get_args(annotation) for cls in our_classes_in(part)}


def test_the_reference_lists_exactly_the_public_names():
    assert ENTRIES.keys() == PUBLIC.keys()


@pytest.mark.parametrize("name", CLASSES)
def test_the_reference_lists_every_public_method(name):
    listed = set(re.findall(r"\w+", ENTRIES[name])) - {"members"}
    assert listed == members(CLASSES[name]).keys()


@pytest.mark.parametrize("name", ROUTINES)
def test_arguments_and_results_are_documented(name):
    routine = ROUTINES[name]
    assert described(routine, "Parameters") == arguments(routine)
    assert section(routine, "Returns").strip()


@pytest.mark.parametrize(
    "name", [n for n, cls in CLASSES.items() if not issubclass(cls, Exception)]
)
def test_settings_and_attributes_are_documented(name):
    cls = CLASSES[name]
    if dataclasses.is_dataclass(cls) or issubclass(cls, tuple):
        assert described(cls, "Attributes") >= arguments(cls)
    else:
        assert described(cls, "Parameters") == arguments(cls)
        assert described(cls, "Attributes")


@pytest.mark.parametrize("name", PUBLIC)
def test_there_is_an_example_that_shows_a_result(name):
    text = section(PUBLIC[name], "Examples") if name in DOCUMENTED else ENTRIES[name]
    examples = doctest.DocTestParser().get_examples(text)
    assert any(example.want for example in examples)
    assert not any(example.options.get(doctest.SKIP) for example in examples)


def test_the_examples_in_the_reference_run():
    results = doctest.testfile(str(REFERENCE), module_relative=False, encoding="utf-8")
    assert results.attempted
    assert not results.failed


def test_every_loss_is_described():
    assert re.findall(r'``"(\w+)"``', ENTRIES["LOSSES"]) == list(pu_lib.LOSSES)


@pytest.mark.parametrize("name", ROUTINES)
def test_result_classes_are_public(name):
    returned = inspect.signature(ROUTINES[name], eval_str=True).return_annotation
    assert our_classes_in(returned) <= set(CLASSES.values())


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_numbered_result_names_its_paper(name):
    text = DOCUMENTED[name].__doc__
    assert text
    numbered = r"(?i)\b(lemma|theorem|corollary|proposition|algorithm|eq|figure|table)s?\.? \d|§"
    if re.search(numbered, text):
        assert re.search(r"\b(19|20)\d\d\b", text)


@pytest.mark.parametrize("name", [*ROUTINES, *(n for n in CLASSES if hasattr(CLASSES[n], "fit"))])
def test_defaults_are_the_same_on_every_machine(name):
    parameters = inspect.signature(DOCUMENTED[name]).parameters
    shown = repr([parameter.default for parameter in parameters.values()])
    assert str(ROOT) not in shown
    assert " at 0x" not in shown
    if "random_state" in parameters:
        assert parameters["random_state"].default == 0
