"""The rules of payments in real money: one stream for each transaction."""

from runebus_domain.payments.checks import Settlements
from runebus_domain.payments.decider import PAYER, PAYMENT
from runebus_domain.payments.products import CONTENT, Product, Products, content_fault, current_products
from runebus_domain.payments.state import Payment
from runebus_domain.payments.viewer import PaymentView, view

__all__ = [
    "CONTENT",
    "PAYER",
    "PAYMENT",
    "Payment",
    "PaymentView",
    "Product",
    "Products",
    "Settlements",
    "content_fault",
    "current_products",
    "view",
]
