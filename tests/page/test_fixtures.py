"""The shared browser carries nothing from one test to the next."""

import asyncio


def test_between_page_tests_others_can_run_an_event_loop(chromium):
    async def answer():
        return 42

    for _ in range(2):
        assert asyncio.run(answer()) == 42
        with chromium.in_use():
            assert chromium.tab().page.evaluate("6 * 7") == 42


def test_a_tab_that_is_used_again_remembers_no_choice(visit):
    tab = visit()
    tab.page.click("#theme")
    assert tab.get("store.state.theme") == "dark"
    tab.leave()
    assert visit() is tab
    assert tab.get("store.state.theme") == "light"
