"""Planning for a plant nursery."""


def trays_needed(seeds, rows, columns):
    if seeds <= 0:
        return 0
    full, left = divmod(seeds, rows * columns)
    return full + 1 if left else full


def empty_cells(seeds, rows, columns):
    return -seeds % rows * columns


def label(variety, week):
    return f"{variety.title()} / week {week}"
