"""Scale recipes to the number of guests."""


def scale_amount(amount, serves, guests):
    if serves <= 0:
        raise ValueError("a recipe must serve someone")
    return round(amount * guests / serves, 1)


adj = scale_amount


def shopping_list(ingredients, serves, guests):
    return {name: scale_amount(amount, serves, guests) for name, amount in ingredients.items()}


def adjust_oven(celsius, has_fan):
    return celsius - 20 if has_fan else celsius
