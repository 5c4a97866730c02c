"""What the RDD jobs of a context have done so far."""

from typing import Any, NamedTuple

from firesteel.connection import Connection

_RUNNING = 1
_JOB_STATES = {_RUNNING: "RUNNING", 2: "SUCCEEDED", 3: "FAILED"}  # RunState in src/scheduler/job_status.h.


class SparkJobInfo(NamedTuple):
    jobId: int
    stageIds: list[int]
    status: str


class SparkStageInfo(NamedTuple):
    stageId: int
    currentAttemptId: int
    name: str
    numTasks: int
    numActiveTasks: int
    numCompletedTasks: int
    numFailedTasks: int


class StatusTracker:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def getJobIdsForGroup(self, jobGroup: str | None = None) -> list[int]:
        """The latest first."""
        return [job["id"] for job in reversed(self._jobs()) if job["group"] == (jobGroup or "")]

    def getActiveJobsIds(self) -> list[int]:
        return [job["id"] for job in self._jobs() if job["state"] == _RUNNING]

    def getActiveStageIds(self) -> list[int]:
        return sorted(stage["id"] for stage in self._stages() if stage["state"] == _RUNNING)

    def getJobInfo(self, jobId: int) -> SparkJobInfo | None:
        for job in self._jobs():
            if job["id"] == jobId:
                return SparkJobInfo(jobId, [stage["id"] for stage in job["stages"]], _JOB_STATES[job["state"]])
        return None

    def getStageInfo(self, stageId: int) -> SparkStageInfo | None:
        for stage in self._stages():
            if stage["id"] == stageId:
                return SparkStageInfo(stageId, 0, stage["name"], *stage["tasks"])
        return None

    def getShuffledBytes(self) -> int:
        """What all jobs so far have written to shuffles. Spark has no such method."""
        return int(self._connection.ask("Status", {})["shuffled"])

    def _jobs(self) -> list[dict[str, Any]]:
        return list(self._connection.ask("Status", {})["jobs"])

    def _stages(self) -> list[dict[str, Any]]:
        return [stage for job in self._jobs() for stage in job["stages"]]
