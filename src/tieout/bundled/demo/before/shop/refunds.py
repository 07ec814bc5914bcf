REFUND_DAYS = 30


class RefundError(Exception):
    pass


def refund(order, amount, user, gateway, today):
    if order is None:
        raise RefundError("no such order")
    if user.id != order.customer_id and not user.is_staff:
        raise PermissionError("not your order")
    if order.status == "paid" or order.status == "shipped":
        if amount <= 0:
            raise RefundError("the amount must be positive")
        if amount > order.total - order.refunded:
            raise RefundError("more than is left to refund")
        if (today - order.paid_on).days > REFUND_DAYS:
            raise RefundError("too late for a refund")
        try:
            receipt = gateway.refund(order.payment_id, amount, timeout=10)
        except TimeoutError as error:
            raise RefundError("the payment service did not answer") from error
        order.refunded += amount
        if order.refunded == order.total:
            order.release_stock()
        order.save()
        return receipt
    raise RefundError("this order cannot be refunded")
