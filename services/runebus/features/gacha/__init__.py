"""The gacha service: it decides the commands of every album, and sees each order paid."""
