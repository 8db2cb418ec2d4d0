"""Read the three stateless stages' output as plain Python values."""

from newsloom.analysed import Kind
from newsloom.analyser import Analyser
from newsloom.arrays.lines import split_lines
from newsloom.config import Config
from newsloom.story import Story

ANALYSER = Analyser(Config())


def analyser(**changes):
    return Analyser(Config().changed(changes))


def segmented(text="", using=ANALYSER, **fields):
    return using.segment(Story(text=text, **fields))


def words(text="", using=ANALYSER, **fields):
    """In reading order, each as it was first written."""
    story = segmented(text, using, **fields)
    distinct = split_lines(story.words)
    return [distinct[word] for word in story.order]


def keys(text="", using=ANALYSER, **fields):
    story = segmented(text, using, **fields)
    return story.keys[story.order].tolist()


def names(text="", using=ANALYSER, **fields):
    return {name.text: name.kind for name in segmented(text, using, **fields).names}


def senses(text, using=ANALYSER):
    """Each English sense in lower case, with its weight."""
    translated = using.translate(segmented(text, using))
    return dict(zip(split_lines(translated.senses.lower()), translated.weights, strict=True))


def vector(text="", using=ANALYSER, **fields):
    return using(Story(text=text, **fields)).vector


def shared_terms(chinese, english):
    """The Chinese label of each term that the two texts share, by its English label."""
    left, right = vector(chinese), vector(english)
    labels = dict(zip(left.ids.tolist(), left.labels.split("\n"), strict=True))
    return {
        label: labels[term]
        for term, label, kind in zip(
            right.ids.tolist(), right.labels.split("\n"), right.kinds, strict=True
        )
        if term in labels and kind != Kind.PAIR
    }
