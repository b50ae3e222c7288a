"""A payment as people read it."""

import icu

from runebus_domain.payments import PaymentView


def product_of(payment: PaymentView) -> str:
    name = payment.name or ""
    return f"{name} \N{MULTIPLICATION SIGN}{payment.quantity}" if (payment.quantity or 1) > 1 else name


def price_of(payment: PaymentView) -> str:
    return "" if payment.amount is None else money(payment.amount, str(payment.currency))


def money(amount: int, currency: str) -> str:
    """Such as `4.99 USD` or `500 JPY`, from an amount in the currency's smallest unit."""
    style = icu.NumberFormat.createCurrencyInstance(icu.Locale(f"en@currency={currency}"))
    digits = style.getMaximumFractionDigits()
    return f"{amount / 10**digits:,.{digits}f} {currency}"
