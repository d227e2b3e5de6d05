"""The network: its forward pass, the gradient of proximal policy optimisation, and Adam.

first  = relu(the sum of the position's rows, scaled to a root mean square of 1)
second = first + relu(HIDDEN * first + a bias)
value  = a head . second
gate   = GATE * second + a bias + the decision's row
score  = gate . leaky_relu(the sum of a leaf's rows)

An option's chance is the sum of its leaves' shares, by softmax.
"""

from __future__ import annotations

from ruledsl.bots.learned.native.records import (
    GATE,
    GATE_BIAS,
    HIDDEN,
    HIDDEN_BIAS,
    MARGIN_HEAD,
    ROW_BITS,
    WIDTH,
    Census,
    Network,
    Optimiser,
    Pass,
    Sample,
    Shard,
)
from ruledsl.bots.learned.native.rows import (
    Reals,
    Row,
    dot,
    feature_at,
    floats_at,
    load,
    plus,
    product,
    quotient,
    root,
    sample_at,
    scaled,
    shard_at,
    slopes,
    spread,
    store,
    typed,
)
from ruledsl.bots.search.primitives import scramble, sqrt

_NORMED, _FIRST, _INNER, _SECOND, _GATED, _SPARE = range(6)
"""The rows of `Pass.layers`."""
_LEAK = 0.25
_MOMENTUM, _SMOOTHING = 0.9, 0.995
_SMALL = 1e-3
_MOST_SCORN = 6.0
"""The tutor scores no leaf lower than this below the best, so that each is still tried."""


@typed
def _exp(power: float) -> float:
    """For a power of at most 0. The C library's is not to be had without numba."""
    part = max(power, -30.0) / 64.0
    result = 1.0 + part * (1.0 + part * (0.5 + part * (1.0 / 6.0 + part / 24.0)))
    for _ in range(6):
        result *= result
    return result


@typed
def _embed(network: Network, sample: Sample, start: int, stop: int) -> Row:
    total = spread(0.0)
    for index in range(start, stop):
        feature = feature_at(sample.features, index)
        total = plus(
            total, scaled(feature.value * network.scales[feature.row], load(network.weights, feature.row))
        )
    return total


@typed
def _dense(weights: Reals, first: int, inputs: Reals, total: Row) -> Row:
    for unit in range(WIDTH):
        total = plus(total, scaled(inputs[unit], load(weights, first + unit)))
    return total


@typed
def forward(network: Network, sample: Sample, result: Pass, heads: int) -> None:
    """Fills in the heads' values, and the leaves' scores and the options' chances."""
    weights, layers = network.weights, result.layers
    total = _embed(network, sample, 0, sample.ends[0])
    result.norm = 1.0 / sqrt(dot(total, total) / WIDTH + 1e-3)
    normed = scaled(result.norm, total)
    first = product(normed, slopes(normed, 0.0))
    store(layers, _NORMED, normed)
    store(layers, _FIRST, first)
    inner = _dense(weights, HIDDEN, floats_at(layers, _FIRST * WIDTH), load(weights, HIDDEN_BIAS))
    second = plus(first, product(inner, slopes(inner, 0.0)))
    store(layers, _INNER, inner)
    store(layers, _SECOND, second)
    for head in range(heads):
        result.values[head] = dot(second, load(weights, MARGIN_HEAD + head))
    biases = plus(load(weights, GATE_BIAS), load(weights, sample.gate))
    gate = _dense(weights, GATE, floats_at(layers, _SECOND * WIDTH), biases)
    store(layers, _GATED, gate)
    best, likeliest, mass = -1e30, 0.0, 0.0
    for leaf in range(sample.leaves):
        embedding = _embed(network, sample, sample.ends[2 * leaf], sample.ends[2 * leaf + 2])
        store(result.embeddings, leaf, embedding)
        result.scores[leaf] = network.sharpness * dot(gate, product(embedding, slopes(embedding, _LEAK)))
        best = max(best, result.scores[leaf])
    for option in range(sample.options):
        result.chances[option] = 0.0
    for leaf in range(sample.leaves):
        result.shares[leaf] = _exp(result.scores[leaf] - best)
        result.chances[sample.ends[2 * leaf + 1]] += result.shares[leaf]
        likeliest = max(likeliest, result.chances[sample.ends[2 * leaf + 1]])
    for option in range(sample.options):
        if result.chances[option] < network.rare * likeliest:
            result.chances[option] = 0.0
        mass += result.chances[option]
    for option in range(sample.options):
        result.chances[option] /= mass
    for leaf in range(sample.leaves):
        result.shares[leaf] /= mass


@typed
def _push(shard: Shard, row: int, factor: float, slope: Row) -> None:
    if not shard.marked[row]:
        shard.marked[row], shard.touched[shard.touched_count] = 1, row
        shard.touched_count += 1
    store(shard.gradient, row, plus(load(shard.gradient, row), scaled(factor, slope)))


@typed
def _push_features(shard: Shard, sample: Sample, start: int, stop: int, slope: Row) -> None:
    for index in range(start, stop):
        feature = feature_at(sample.features, index)
        _push(shard, feature.row, feature.value * shard.network.scales[feature.row], slope)


@typed
def _push_dense(shard: Shard, first: int, layer: int, slope: Row) -> Row:
    """Gives the slope at the inputs. An input of 0 has come through a relu that would stop it anyway."""
    layers = shard.forward.layers
    inputs, below = floats_at(layers, layer * WIDTH), floats_at(layers, _SPARE * WIDTH)
    for unit in range(WIDTH):
        below[unit] = 0.0
        if inputs[unit]:
            _push(shard, first + unit, inputs[unit], slope)
            below[unit] = dot(load(shard.network.weights, first + unit), slope)
    return load(layers, _SPARE)


@typed
def _push_options(shard: Shard, sample: Sample) -> Row:
    """The clipped objective, with entropy, barrier, magnet and tutor. Gives the slope at the gate."""
    result, gate, at_gate = shard.forward, load(shard.forward.layers, _GATED), spread(0.0)
    ratio, mean = result.chances[sample.pick] / sample.chance, 0.0
    clipped = ratio > 1.0 + shard.clip if sample.advantage > 0.0 else ratio < 1.0 - shard.clip
    pull = 0.0 if clipped else sample.advantage * min(ratio, 3.0)
    restraints, most = shard.magnet_pass.scores, -1e30
    for leaf in range(sample.leaves):
        most = max(most, sample.gains[leaf])
    usual, square, taken = 0.0, 0.0, 0.0
    for leaf in range(sample.leaves):
        own = result.scores[leaf] - max(shard.keenness * (sample.gains[leaf] - most), -_MOST_SCORN)
        usual, square = usual + result.shares[leaf] * own, square + result.shares[leaf] * own * own
        taken += result.shares[leaf] * own * (sample.ends[2 * leaf + 1] == sample.pick)
        apart = result.scores[leaf] - restraints[leaf] if shard.attraction else 0.0
        restraints[leaf] = shard.entropy * result.scores[leaf] + shard.attraction * apart
        restraints[leaf] += shard.tutoring * own
        mean += result.shares[leaf] * restraints[leaf]
    shard.vindication += pull * (taken / max(result.chances[sample.pick], 1e-20) - usual)
    shard.departure += square - usual * usual
    # The barrier lifts every leaf alike. Lifting one at random comes to the same, for far less work.
    bits = scramble(sample.turns, int(sample.chance * 2**30))
    lifted = (bits & 0xFFFFFF) % sample.leaves
    for leaf in range(sample.leaves):
        picked = (sample.ends[2 * leaf + 1] == sample.pick) / max(result.chances[sample.pick], 1e-20)
        slope = result.shares[leaf] * (pull * (1.0 - picked) + restraints[leaf] - mean)
        slope += shard.barrier * (result.shares[leaf] - (leaf == lifted))
        # Small slopes are rounded at random. Dropping them all would leave a bias for Adam to run away with.
        if abs(slope) > _SMALL * (scramble(bits, leaf) & 0xFFFF) / 0x10000:
            slope = max(slope, _SMALL) if slope > 0.0 else min(slope, -_SMALL)
            embedding = load(result.embeddings, leaf)
            passing = scaled(slope, slopes(embedding, _LEAK))
            at_gate = plus(at_gate, product(passing, embedding))
            _push_features(
                shard, sample, sample.ends[2 * leaf], sample.ends[2 * leaf + 2], product(passing, gate)
            )
    return at_gate


@typed
def gradient(shard: Shard) -> None:
    """Adds that of each of the shard's samples."""
    result, weights, layers = shard.forward, shard.network.weights, shard.forward.layers
    for index in range(shard.count):
        sample = sample_at(shard.samples, index)
        if shard.attraction:
            forward(shard.magnet, sample, shard.magnet_pass, 0)
        forward(shard.network, sample, result, shard.heads)
        at_gate = _push_options(shard, sample)
        _push(shard, GATE_BIAS, 1.0, at_gate)
        _push(shard, sample.gate, 1.0, at_gate)
        at_second = _push_dense(shard, GATE, _SECOND, at_gate)
        for head in range(shard.heads):
            # The heads of the other seats only serve a search, and share the weight of one.
            weight = shard.value_weight / (1 if head < 2 else shard.heads)
            error = weight * (result.values[head] - sample.values[head])
            _push(shard, MARGIN_HEAD + head, error, load(layers, _SECOND))
            at_second = plus(at_second, scaled(error, load(weights, MARGIN_HEAD + head)))
        at_inner, normed = product(at_second, slopes(load(layers, _INNER), 0.0)), load(layers, _NORMED)
        _push(shard, HIDDEN_BIAS, 1.0, at_inner)
        at_normed = product(
            plus(at_second, _push_dense(shard, HIDDEN, _FIRST, at_inner)), slopes(normed, 0.0)
        )
        at_total = plus(at_normed, scaled(-dot(at_normed, normed) / WIDTH, normed))
        _push_features(shard, sample, 0, sample.ends[0], scaled(result.norm, at_total))


@typed
def _adam(optimiser: Optimiser, row: int, slope: Row) -> None:
    ages = floats_at(optimiser.ages, 2 * row)
    ages[0] += (1.0 - _MOMENTUM) * (1.0 - ages[0])
    ages[1] += (1.0 - _SMOOTHING) * (1.0 - ages[1])
    # The tiny terms keep both out of the subnormal numbers, on which processors are slow.
    slope = plus(slope, spread(1e-12))
    momentum = plus(scaled(_MOMENTUM, load(optimiser.momenta, row)), scaled(1.0 - _MOMENTUM, slope))
    square = plus(
        scaled(_SMOOTHING, load(optimiser.squares, row)), scaled(1.0 - _SMOOTHING, product(slope, slope))
    )
    store(optimiser.momenta, row, momentum)
    store(optimiser.squares, row, square)
    size = plus(root(scaled(1.0 / ages[1], square)), spread(optimiser.epsilon))
    kept = load(optimiser.weights, row)
    store(optimiser.weights, row, plus(kept, scaled(-optimiser.rate / ages[0], quotient(momentum, size))))


@typed
def step(optimiser: Optimiser) -> None:
    """Takes the shards' gradients, and clears them."""
    for index in range(optimiser.shard_count):
        shard = shard_at(optimiser.shards, index)
        for at in range(shard.touched_count):
            row, total = shard.touched[at], spread(0.0)
            if shard.marked[row]:
                for later in range(index, optimiser.shard_count):
                    other = shard_at(optimiser.shards, later)
                    if other.marked[row]:
                        total, other.marked[row] = plus(total, load(other.gradient, row)), 0
                        store(other.gradient, row, spread(0.0))
                _adam(optimiser, row, total)
        shard.touched_count = 0


@typed
def insert(census: Census) -> None:
    network = census.network
    for row in range(census.first, census.stop):
        place = census.keys[row] >> ROW_BITS & network.mask
        while network.dictionary[place]:
            place = place + 1 & network.mask
        network.dictionary[place] = census.keys[row] >> ROW_BITS << ROW_BITS | row


@typed
def measure(census: Census) -> None:
    for index in range(census.first, census.stop):
        sample = sample_at(census.samples, index)
        for at in range(sample.ends[2 * sample.leaves]):
            feature = feature_at(sample.features, at)
            census.uses[feature.row] += 1.0
            census.squares[feature.row] += feature.value * feature.value
