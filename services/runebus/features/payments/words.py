"""A payment as people read it."""

import icu

from runebus_domain.payments import PaymentView


def product_of(payment: PaymentView) -> str:
    name = payment.name or ""
    return f"{name} \N{MULTIPLICATION SIGN}{payment.quantity}" if (payment.quantity or 1) > 1 else name


def price_of(payment: PaymentView) -> str:
    """Such as `4.99 USD` or `500 JPY`."""
    if payment.amount is None:
        return ""
    style = icu.NumberFormat.createCurrencyInstance(icu.Locale(f"en@currency={payment.currency}"))
    digits = style.getMaximumFractionDigits()
    return f"{payment.amount / 10**digits:,.{digits}f} {payment.currency}"
