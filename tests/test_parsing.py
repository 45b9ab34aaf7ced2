import ast
import gc
import time
from concurrent.futures import ThreadPoolExecutor

from autograder.system.parsing import let_threads_parse


def test_threads_parse_at_once_though_a_collection_interrupts_them():
    def parse_at(depth):
        return parse_at(depth - 1) if depth else len(ast.parse("x = f(a + 1)\n" * 300).body)

    def yield_to_another_thread(phase, details):
        time.sleep(0.0001)

    let_threads_parse()
    gc.callbacks.append(yield_to_another_thread)
    try:
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(parse_at, range(12))) == [300] * 12
    finally:
        gc.callbacks.remove(yield_to_another_thread)
