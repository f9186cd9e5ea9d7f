# mypy: ignore-errors
"""The loop that keeps 16 lanes busy with episodes. It calls the kernels by their addresses."""

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from sim_world.compiling import compiled

LANES = 16
DECODE, RESET_WORLD, RESET_MODEL, SENSE, THINK, THINK_ALIKE, ACT, REPORT = range(8)  # of `calls`
SEED, FRESH, OVER = range(3)  # the first rows of memory
PATIENCE = 32  # idle lane-steps after which a refill is worth its cost of a few steps


@intrinsic
def _call(_, code, memory, scratch, tables, shared):
    def emit(context, builder, signature, args):
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer] * 4).as_pointer()
        builder.call(
            builder.inttoptr(args[0], kind), [builder.inttoptr(a, pointer) for a in args[1:]]
        )
        return context.get_dummy_value()

    return types.void(code, memory, scratch, tables, shared), emit


@intrinsic
def _claim(_, counter, count):
    """Add to counter[0] atomically, and return what it held."""

    def emit(context, builder, signature, args):
        cell = context.make_array(counter)(context, builder, args[0]).data
        return builder.atomic_rmw("add", cell, args[1], "monotonic")

    return types.int64(counter, types.int64), emit


@compiled
def run_jobs(calls, cells, decoder, rows, genomes, members, seeds, queue, results):
    """Run (genome, episode) jobs until the queue, which all threads share, is empty.

    `members` lists the genomes to run, and `queue[0]` counts the jobs taken. `decoder` is the
    memory of the decoding kernel, with the genome first. `rows` holds three lists: the cells to
    copy from there, the cells of the lanes that they go to, and the cells of the outcomes.
    Return how many steps the lanes made together, idle or not.
    """
    sources, targets, outcome_rows = rows
    episodes = seeds.shape[1]
    total = len(members) * episodes
    seed_bits, jobs = cells[SEED].view(np.uint32), np.full(LANES, -1)
    taking = np.zeros(LANES, np.int32)
    idle, waited, decoded, more, rounds, think = LANES, 0, -1, True, 0, THINK

    def run(stage):
        _call(calls[stage, 0], calls[stage, 1], calls[stage, 2], calls[stage, 3], calls[stage, 4])

    while True:
        if more and (idle == LANES or waited >= PATIENCE):
            job = _claim(queue, idle)
            stop = min(job + idle, total)
            more, waited, lane = stop < total, 0, 0
            cells[FRESH] = 0
            while job < stop:
                genome = members[job // episodes]
                taking[:] = 0
                for own in range(job, min(stop, (job // episodes + 1) * episodes)):
                    while jobs[lane] >= 0:
                        lane += 1
                    jobs[lane] = genome * episodes + own % episodes
                    seed_bits[lane] = seeds[genome % len(seeds), own % episodes]
                    cells[FRESH, lane], taking[lane] = 1, -1
                    job, idle = own + 1, idle - 1
                if genome != decoded:
                    for locus in range(genomes.shape[1]):
                        decoder[locus] = genomes[genome, locus]
                    run(DECODE)
                    decoded = genome
                for k in range(len(sources)):
                    _spread(cells, targets[k], decoder[sources[k]], taking)
            run(RESET_WORLD)
            run(RESET_MODEL)
            think = THINK_ALIKE  # while every lane has the genome that the decoder holds
            for lane in range(LANES):
                if jobs[lane] >= 0 and jobs[lane] // episodes != decoded:
                    think = THINK
        if idle == LANES:
            return rounds * LANES
        run(SENSE)
        run(think)
        run(ACT)
        rounds += 1
        ended = False
        for lane in range(LANES):
            ended |= (cells[OVER, lane] > 0) & (jobs[lane] >= 0)
        if ended:
            run(REPORT)
            for lane in range(LANES):
                if cells[OVER, lane] > 0 and jobs[lane] >= 0:
                    for k in range(len(outcome_rows)):
                        results[k, jobs[lane]] = cells[outcome_rows[k], lane]
                    jobs[lane], idle = -1, idle + 1
        waited += idle


@intrinsic
def _spread(_, cells, row, number, taking):
    """cells[row, taking == -1] = number, for all lanes at once."""

    def emit(context, builder, signature, args):
        vector = ir.VectorType(ir.FloatType(), LANES)

        def as_vectors(position, kind=vector):
            array = context.make_array(signature.args[position])(context, builder, args[position])
            return builder.bitcast(array.data, kind.as_pointer())

        cell = builder.gep(as_vectors(0), [args[1]], source_etype=vector)
        first = builder.insert_element(vector(ir.Undefined), args[2], ir.IntType(32)(0))
        everywhere = builder.shuffle_vector(
            first, first, ir.VectorType(ir.IntType(32), LANES)(None)
        )
        # Bit operations, because a select would become a masked store, which AMD is slow at.
        bits = ir.VectorType(ir.IntType(32), LANES)
        old = builder.bitcast(builder.load(cell), bits)
        change = builder.xor(old, builder.bitcast(everywhere, bits))
        new = builder.xor(old, builder.and_(change, builder.load(as_vectors(3, bits), align=4)))
        builder.store(builder.bitcast(new, vector), cell)
        return context.get_dummy_value()

    return types.void(cells, types.intp, types.float32, taking), emit
