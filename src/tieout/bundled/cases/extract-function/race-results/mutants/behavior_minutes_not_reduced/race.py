"""Result sheets for road races."""


def format_time(seconds):
    minutes, rest = divmod(seconds, 60)
    hours = minutes // 60
    clock = f"{minutes:02}:{rest:02}"
    if hours:
        clock = f"{hours}:{clock}"
    return clock


def result_line(place, name, seconds):
    clock = format_time(seconds)
    return f"{place}. {name} {clock}"


def result_sheet(finishers):
    ranked = sorted(finishers.items(), key=lambda item: (item[1], item[0]))
    return [result_line(place, *item) for place, item in enumerate(ranked, 1)]
