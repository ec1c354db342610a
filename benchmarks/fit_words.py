"""Fit the rule for whether a photo matches some words, and write it into the package.

python -m benchmarks.fit_words

It sees only the captioned photos. A photo matches if two of its five captions have each of the
words, and does not if one of the words is in none.
"""

import re

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from benchmarks.harness import data
from benchmarks.inputs import captions
from exempla import Library
from exempla.features.siglip import Siglip
from exempla.features.siglip.text import text_vector
from exempla.matching.words import RULE, Rule

SUBJECTS = """people man woman child baby crowd portrait family wedding party concert sport game
dance dog cat bird fish insect cow sheep horse bear lion monkey elephant deer reptile wildlife toy
tree forest garden flower plant field desert mountain snow lake river waterfall sea coast sky sunset
night landscape city street house church castle tower bridge ruins statue market shop village
harbour stadium park playground room kitchen office restaurant museum furniture car truck bus train
aeroplane boat bicycle motorcycle machine computer phone tool clothes shoes jewellery book sign
document screenshot map painting drawing pattern dish fruit vegetables dessert drink bottle
instrument"""
WORDS = """dog boy girl man woman child water beach snow grass ball bike street field rock mountain
pool ocean baby crowd tree hat building car boat sand park lake wall bench frisbee soccer football
skateboard helmet swing slide forest river horse bird wave tent fence guitar table camera toy stick
road zebra airplane pizza train violin castle sushi tiger keyboard church cactus tractor volcano
sofa butterfly coffee rocket cow fireworks library"""
PHRASES = """a dog on a beach, a dog in the snow, a dog in the water, a dog with a ball, a boy in a
pool, a girl on a swing, a man on a bike, a child on the grass, a man on a rock, a dog running on
grass, a woman on the street, a boy with a ball, a black dog, a girl in pink, a man in a hat, people
on a beach, a child in the snow, a dog with a stick, a boy jumping, a man on a mountain, a black dog
running through the water, a little girl playing in the grass, a group of people sitting, a brown
dog jumping"""
FILLERS = {"a", "on", "in", "the", "with", "of", "through", "little", "group"}


def stems(text):
    words = set(re.findall("[a-z]+", text.lower())) - FILLERS
    return {re.sub("(?<!s)s$", "", word) for word in words}


def main():
    library = Library(data("collections/captioned"))
    photos = library.extract(Siglip()).astype(np.float32)
    told = [list(map(stems, captions()[photo.name])) for photo in library.photos]
    subjects = np.array(list(map(text_vector, SUBJECTS.split())), np.float16)
    rule, terms, mentions = Rule(subjects.astype(np.float32), None), [], []
    for words in [*WORDS.split(), *" ".join(PHRASES.split()).split(", ")]:
        columns = photos @ text_vector(words), rule.rivals(photos), rule.generality(words)
        terms.append(np.stack(np.broadcast_arrays(*columns), axis=1))
        mentions += [min(sum(at in own for own in five) for at in stems(words)) for five in told]
    is_clear = np.array(mentions) != 1
    terms, matches = np.concatenate(terms)[is_clear], np.array(mentions)[is_clear] > 0
    model = LogisticRegression(alpha=1e-7, max_iter=3000).fit(100 * terms, matches)
    # Captions leave out much that a photo shows, so recall counts twice as much as precision.
    precision, recall, bars = precision_recall_curve(matches, model.decision_function(100 * terms))
    best = np.argmax(precision * recall / (4 * precision + recall + 1e-9))
    weights = np.append(100 * model.coef_[0], model.intercept_ - bars[best])
    print(f"Weights {weights.round(2)}, precision {precision[best]:.2f}, recall {recall[best]:.2f}")
    np.savez(RULE, subjects=subjects, weights=weights)


if __name__ == "__main__":
    main()
