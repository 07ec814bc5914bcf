"""Planning for a plant nursery."""


def cells_per_tray(rows, columns):
    return rows * columns


def trays_needed(seeds, rows, columns):
    if seeds <= 0:
        return 0
    full, left = divmod(seeds, cells_per_tray(rows, columns))
    return full + 1 if left else full


def empty_cells(seeds, rows, columns):
    capacity = cells_per_tray(rows, columns)
    return -seeds % capacity


def label(variety, week):
    return f"{variety.title()} / week {week}"
