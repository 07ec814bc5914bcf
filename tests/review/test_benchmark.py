"""The measurement of `review` keeps its readers apart."""

from benchmarks.review import deal


def test_a_reader_serves_one_arm_and_sees_one_prompt_of_a_repository():
    cases = [
        {
            "repo": f"project{number % 7}",
            "tasks": [
                {"arm": arm, "name": (number, copy), "bytes": 9000 * number}
                for copy, arm in enumerate(("review", "review", "bare"))
            ],
        }
        for number in range(20)
    ]
    readers = deal(cases, 18)
    assert len(readers) == 18
    assert sorted(task["name"] for tasks in readers for task in tasks) == [
        task["name"] for case in cases for task in case["tasks"]
    ]
    for tasks in readers:
        assert len({task["arm"] for task in tasks}) == 1
        assert len({task["repo"] for task in tasks}) == len(tasks)
