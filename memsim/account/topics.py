"""Embeddings pulled towards the nearest of some everyday topics. An account can choose them.

They recall no more than plain embeddings (see benchmarks/account_recall.py), but an account file
that was indexed with them needs them for as long as it keeps those vectors.
"""

from functools import cache

import numpy as np

from memsim.text.embeddings import Embedder, Vector, default_embedder

# Stored vectors depend on all that follows. If any of it changes, so must the name.
NAME = "minilm-topics-1"
PULL = 0.5  # the weight of the topic beside the text's own embedding
SOFTNESS = 0.03  # topics that are about this close to the nearest share the pull
TOPICS = """travel: trips, holidays, flights, hotels, luggage
food: cooking, meals, recipes, diet, ingredients
health: illness, symptoms, doctors, medicine
exercise: fitness, sport, training
work: jobs, careers, colleagues, meetings
study: school, university, exams, lessons
money: bills, savings, tax, banking
home: housing, furniture, cleaning, repairs
family: parents, children, relatives
relationships: friends, dating, marriage
celebrations: parties, birthdays, gifts
pets and animals
gardening and plants
software: programming, tools, code
devices: phones, computers, gadgets
transport: cars, bicycles, commuting
clothes, fashion and beauty
music: songs, instruments, concerts
films, television and games
books, reading and writing
arts and crafts
feelings: stress, mood, rest
languages and translation
science and mathematics
politics, law and government
religion and philosophy
history
weather and nature
business: marketing, sales, customers""".splitlines()


def embed_with_topic(text: str) -> Vector:
    """The text's embedding, plus a share of the direction of its nearest topics."""
    embedder = default_embedder()
    vector = embedder(text)
    directions = _directions(embedder)
    weights = np.exp(directions @ vector / SOFTNESS)
    return np.asarray(vector + PULL * (weights / weights.sum()) @ directions, np.float32)


@cache
def _directions(embedder: Embedder) -> Vector:
    """For each topic, what sets it apart from the others."""
    vectors = np.array([embedder(topic) for topic in TOPICS])
    vectors -= vectors.mean(axis=0)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)
