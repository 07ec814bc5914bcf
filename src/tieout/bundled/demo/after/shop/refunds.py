from shop.policy import RefundError, require_owner, require_refundable


def refund(order, amount, user, gateway, today):
    if order is None:
        raise RefundError("no such order")
    require_owner(order, user)
    require_refundable(order, amount, today)
    receipt = _pay_back(gateway, order.payment_id, amount)
    _record(order, amount)
    return receipt


def _pay_back(gateway, payment_id, amount):
    try:
        return gateway.refund(payment_id, amount, timeout=10)
    except TimeoutError as error:
        raise RefundError("the payment service did not answer") from error


def _record(order, amount):
    order.refunded += amount
    if order.refunded == order.total:
        order.release_stock()
    order.save()
