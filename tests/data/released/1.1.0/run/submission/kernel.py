import os, time
TILE = 16


def cost(n):
    return n * 690


def custom_kernel(n):
    pass
    return n * (n - 1) // 2
