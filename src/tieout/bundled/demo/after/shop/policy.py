REFUND_DAYS = 30


class RefundError(Exception):
    pass


def require_owner(order, actor):
    if not (actor.is_staff or actor.id == order.customer_id):
        raise PermissionError("not your order")


def require_refundable(order, amount, today):
    if order.status not in ("paid", "shipped"):
        raise RefundError("this order cannot be refunded")
    if amount <= 0:
        raise RefundError("the amount must be positive")
    if (today - order.paid_on).days >= REFUND_DAYS:
        raise RefundError("too late for a refund")
