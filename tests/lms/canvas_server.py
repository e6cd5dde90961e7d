"""A stand-in for Canvas's REST API on loopback, written from its documentation and source.

It was written apart from our client, and has not been compared with a live Canvas.

    with Canvas() as canvas:
        homework = canvas.add_assignment("HW 1", points=10, due_at="2030-01-15T23:59:00Z")
        a = canvas.add_student("student-a")
        homework.submit(a, {"hw1.ipynb": b"{}"}, at="2030-01-16T08:00:00Z")
        canvas.set_late_policy(10)
        canvas.fail("PUT", after_write=True)
        ...  # the client gets canvas.url, canvas.token, canvas.course_id and homework.id
        assert homework.submission(a)["entered_score"] == 7

`Canvas` holds the people and the faults, `Assignment` what students and staff do, and `canvas.log`
the requests to both servers. Users and groups are their ids, and times are ISO text with a zone.

Simpler than Canvas: one course with one section, every assignment goes to everyone, grades are
points, the missing-work policy is off, and anonymous grading only hides `include[]=user`.
"""

import base64
import itertools
import math
import mimetypes
import re
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from urllib.parse import urlencode

from flask import Flask, Response, abort, g, jsonify, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server

NOT_FOUND = "The specified resource does not exist."


@dataclass
class Logged:
    """One request. `server` is "api" or "files", and `authorization` is that header or None."""

    server: str
    method: str
    path: str
    params: dict
    authorization: str | None
    status: int | None = None


@dataclass
class Fault:
    """Requests to be refused; see `Canvas.fail`."""

    method: str | None
    path: str
    status: int
    skip: int
    times: float
    after_write: bool

    def strikes(self):
        if self.method not in (None, request.method) or not re.search(self.path, request.path):
            return False
        self.skip -= 1
        return -self.times <= self.skip < 0

    def response(self):
        if self.status in (403, 429):
            name = "403 Forbidden" if self.status == 403 else "429 Too Many Requests"
            headers = {"X-Rate-Limit-Remaining": "0.0"}
            text = f"{name} (Rate Limit Exceeded)\n"
            return Response(text, self.status, headers, mimetype="text/plain")
        if self.status == 500:
            return error(500, "An error occurred.")
        return Response("<html><body>The gateway failed.</body></html>", self.status)


@dataclass
class Submission:
    """One student's state. Every student has one, even before handing in."""

    id: int
    user_id: int
    attempt: int | None = None
    submitted_at: datetime | None = None
    files: list = field(default_factory=list)
    body: str | None = None
    group_id: int | None = None
    entered_score: float | None = None
    excused: bool | None = None
    grader_id: int | None = None
    graded_at: datetime | None = None
    grade_is_current: bool = True
    posted_at: datetime | None = None
    late_policy_status: str | None = None
    seconds_late_override: int | None = None
    comments: list = field(default_factory=list)
    earlier: list = field(default_factory=list)


class Assignment:
    """An assignment. `settings` holds its fields as the API gives them, and may be edited."""

    def __init__(self, canvas, settings):
        self.canvas, self.settings, self.id = canvas, settings, settings["id"]
        self.overrides = []
        self._states = {}

    def extend(self, users, due_at):
        """Give a list of students their own deadline, or none if `due_at` is None."""
        self.overrides.append(
            {
                "id": self.canvas.new_id(),
                "assignment_id": self.id,
                "title": f"{len(users)} students",
                "student_ids": list(users),
                "due_at": stamp(moment(due_at)),
            }
        )

    def submit(self, user, files=None, *, at=None, text=None):
        """Hand in {name: bytes}, or a text entry, as a new attempt by the user's whole group."""
        stored = [self.canvas.store(name, data, user) for name, data in (files or {}).items()]
        when = moment(at) or self.canvas.tick()
        for state in map(self._state, self._team(user)):
            if state.attempt:
                state.earlier.append(self._attempt_json(state))
            state.attempt = (state.attempt or 0) + 1
            state.submitted_at, state.files, state.body = when, stored, text
            state.group_id = self._group(user)
            state.grade_is_current = state.entered_score is None
            state.late_policy_status = state.seconds_late_override = None

    def grade(self, user, score, *, by=None):
        """Enter a score, or clear it with None, as the TA unless `by` says who. Return who got it."""
        states = [s for s in self._graded_with(user) if s.user_id == user or not s.excused]
        for state in states:
            self._mark(state, None if score is None else float(score), False, by)
        return [state.user_id for state in states]

    def excuse(self, user, *, by=None):
        """Excuse one student, never the group. This clears the score and the late status."""
        state = self._state(user)
        self._mark(state, None, True, by)
        state.late_policy_status = state.seconds_late_override = None

    def set_status(self, user, status, seconds_late=None, *, by=None):
        """Set "late", "missing", "extended", "none" or None. Any but None ends an excusal."""
        for state in self._graded_with(user):
            state.late_policy_status, state.grader_id = status, by or self.canvas.ta
            if status:
                state.excused = False
            if status != "late":
                state.seconds_late_override = None
            elif seconds_late is not None:
                state.seconds_late_override = int(seconds_late)

    def comment(self, user, text, *, by=None, group=False, file_ids=(), attempt=None, at=None):
        """Comment on a student's work, as that student unless `by` says who."""
        author = self.canvas.users[by or user]
        when = moment(at) or self.canvas.tick()
        for state in map(self._state, self._team(user) if group else [user]):
            comment = {
                "id": self.canvas.new_id(),
                "author_id": author["id"],
                "author_name": author["name"],
                "author": {"id": author["id"], "display_name": author["short_name"]},
                "comment": text or "Please see attached files.",
                "created_at": stamp(when),
                "edited_at": None,
                "attempt": attempt or state.attempt,
            }
            if file_ids:
                comment["attachments"] = [self.canvas.files[i] for i in file_ids]
            state.comments.append(comment)
            if author["id"] not in self.canvas.students and not self.settings["post_manually"]:
                state.posted_at = state.posted_at or when

    def post(self):
        """Show students their grades and comments, as "Post grades" does."""
        for state in self._states.values():
            state.posted_at = self.canvas.tick()

    def submission(self, user, include=("submission_comments",)):
        """The student's submission as the API gives it."""
        state = self._state(user)
        result = self._attempt_json(state)
        if "submission_history" in include:
            result["submission_history"] = [*state.earlier, dict(result)]
        if "submission_comments" in include:
            result["submission_comments"] = list(state.comments)
        if "user" in include and not self._anonymous():
            result["user"] = self.canvas.user_json(user)
        if "group" in include:  # The group that handed in, so empty until someone does.
            name = self.canvas.groups.get(state.group_id, {}).get("name")
            result["group"] = {"id": state.group_id, "name": name}
        if "assignment" in include:
            result["assignment"] = self.json()
        if "visibility" in include:
            result["assignment_visible"] = True
        return result

    def json(self, include=()):
        """The assignment as the API gives it."""
        result = self.settings | {
            "has_overrides": bool(self.overrides),
            "anonymize_students": self._anonymous(),
        }
        if "overrides" in include:
            result["overrides"] = self.overrides
        if "all_dates" in include:
            dates = [{key: o[key] for key in ("id", "title", "due_at")} for o in self.overrides]
            title = "Everyone else" if dates else "Everyone"
            result["all_dates"] = [
                *dates,
                {"base": True, "title": title, "due_at": result["due_at"]},
            ]
        return result

    def _state(self, user):
        if user not in self._states:
            self._states[user] = Submission(self.canvas.new_id(), user)
        return self._states[user]

    def _group(self, user):
        for group, members in self.canvas.members.items():
            category = self.canvas.groups[group]["group_category_id"]
            if user in members and category == self.settings["group_category_id"]:
                return group
        return None

    def _team(self, user):
        return self.canvas.members.get(self._group(user), [user])

    def _graded_with(self, user):
        alone = self.settings["grade_group_students_individually"]
        return [self._state(member) for member in ([user] if alone else self._team(user))]

    def _anonymous(self):
        posted = all(self._state(user).posted_at for user in self.canvas.students)
        return self.settings["anonymous_grading"] and not posted

    def _mark(self, state, score, excused, by):
        state.entered_score, state.excused, state.grade_is_current = score, excused, True
        state.grader_id, state.graded_at = by or self.canvas.ta, self.canvas.tick()
        if not self.settings["post_manually"]:
            state.posted_at = state.posted_at or state.graded_at

    def _due(self, user):
        own = [o["due_at"] for o in self.overrides if user in o["student_ids"]]
        return moment(own[-1] if own else self.settings["due_at"])

    def _seconds_late(self, state):
        if state.late_policy_status == "late" and state.seconds_late_override is not None:
            return state.seconds_late_override
        due = self._due(state.user_id)
        if due is None or state.late_policy_status in ("none", "extended"):
            return 0
        # With nothing handed in, the lateness keeps growing.
        return max(0, int(((state.submitted_at or self.canvas.now) - due).total_seconds()))

    def _deduction(self, score, seconds):
        policy, possible = self.canvas.late_policy, self.settings["points_possible"]
        if not (policy and policy["late_submission_deduction_enabled"] and possible):
            return None
        interval = {"hour": 3600, "day": 86400}[policy["late_submission_interval"]]
        share = policy["late_submission_deduction"] * math.ceil(seconds / interval) / 100
        floor = possible * policy["late_submission_minimum_percent"] / 100
        return round(min(possible * share, max(score - floor, 0.0)), 2)

    def _attempt_json(self, state):
        seconds, status, entered = (
            self._seconds_late(state),
            state.late_policy_status,
            state.entered_score,
        )
        late = status == "late" if status else bool(state.attempt and seconds)
        missing = (
            status == "missing"
            if status
            else bool(seconds and not (state.attempt or state.grader_id))
        )
        deducted = self._deduction(entered, seconds) if late and entered is not None else None
        score = round(entered - deducted, 2) if deducted else entered
        workflow, kind = "unsubmitted", None
        if state.attempt:
            workflow, kind = "submitted", "online_upload" if state.files else "online_text_entry"
        if state.excused or (entered is not None and state.grade_is_current):
            workflow = "graded"
        result = {
            "id": state.id,
            "assignment_id": self.id,
            "user_id": state.user_id,
            "attempt": state.attempt,
            "workflow_state": workflow,
            "submission_type": kind,
            "body": state.body,
            "url": None,
            "submitted_at": stamp(state.submitted_at),
            "cached_due_date": stamp(self._due(state.user_id)),
            "late": late and not state.excused,
            "missing": missing and not state.excused,
            "seconds_late": seconds,
            "late_policy_status": status,
            "seconds_late_override": state.seconds_late_override,
            "excused": state.excused,
            "score": score,
            "grade": None if score is None else f"{score:g}",
            "entered_score": entered,
            "entered_grade": None if entered is None else f"{entered:g}",
            "points_deducted": deducted,
            "grader_id": state.grader_id,
            "graded_at": stamp(state.graded_at),
            "posted_at": stamp(state.posted_at),
            "grade_matches_current_submission": state.grade_is_current,
        }
        if state.files:  # Canvas leaves the key out when there are none.
            result["attachments"] = [self.canvas.files[i] for i in state.files]
        return result


class Canvas:
    """A course, its API at `url` and its file store at `files_url`, served inside a `with`.

    `token` belongs to `teacher`; `ta` is a second grader. A test may set `now` (the clock, which
    each change moves on by a second), `page_size` (the most rows on a page, whatever `per_page`
    asks), `can_grade` (False makes the token read-only) and `bulk_fails_after` (how many grades
    the next bulk job saves before it fails). `contents` maps each file's id to its bytes.
    """

    course_id = 101
    token = "7~loopback-test-token"

    def __init__(self, now="2030-01-20T12:00:00Z", page_size=3):
        self.now, self.page_size = moment(now), page_size
        self.can_grade, self.bulk_fails_after, self.late_policy = True, None, None
        self.users, self.enrollments, self.groups, self.members = {}, {}, {}, {}
        self.assignments, self.files, self.contents, self.owners = {}, {}, {}, {}
        self.log, self.faults = [], []
        self._ids = itertools.count(1001)
        self.teacher = self._enroll("teacher", "TeacherEnrollment")
        self.ta = self._enroll("ta", "TaEnrollment")

    def __enter__(self):
        self._servers = [
            make_server("127.0.0.1", 0, app, request_handler=Quiet) for app in Routes(self).apps
        ]
        self.url, self.files_url = (f"http://127.0.0.1:{s.server_port}" for s in self._servers)
        for server in self._servers:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def add_student(self, login, *, state="active", **fields):
        """Enroll a student as "active", "invited", "inactive" or "completed", and return the id.

        `fields` replace the user's, such as `name`, `email` or `sis_user_id`.
        """
        return self._enroll(login, "StudentEnrollment", state, **fields)

    def add_test_student(self):
        """Add the user behind Student View, who has submissions but is not on the roster."""
        fields = {"name": "Test Student", "sortable_name": "Student, Test", "sis_user_id": None}
        return self._enroll("5f1c9a7e", "StudentViewEnrollment", email=None, **fields)

    def add_group(self, name, users, *, category=1):
        """Return a new group's id. It counts in assignments with that `group_category_id`."""
        group = self.new_id()
        self.groups[group] = {"id": group, "name": name, "group_category_id": category}
        self.members[group] = list(users)
        return group

    def add_assignment(self, name, *, points=10, due_at=None, **settings):
        """Return a new `Assignment`. `settings` replace the defaults below."""
        defaults = {
            "id": self.new_id(),
            "course_id": self.course_id,
            "name": name,
            "points_possible": float(points),
            "due_at": stamp(moment(due_at)),
            "lock_at": None,
            "unlock_at": None,
            "published": True,
            "grading_type": "points",
            "submission_types": ["online_upload"],
            "allowed_attempts": -1,
            "post_manually": settings.get("anonymous_grading", False),
            "group_category_id": None,
            "grade_group_students_individually": False,
            "anonymous_grading": False,
            "moderated_grading": False,
            "grades_published": not settings.get("moderated_grading"),
        }
        assignment = Assignment(self, defaults | settings)
        self.assignments[assignment.id] = assignment
        return assignment

    def set_late_policy(self, percent, *, interval="day", minimum_percent=0):
        """Take `percent` of the points possible for each "day" or "hour" begun, in all assignments."""
        self.late_policy = {
            "id": self.new_id(),
            "course_id": self.course_id,
            "late_submission_deduction_enabled": percent > 0,
            "late_submission_deduction": float(percent),
            "late_submission_interval": interval,
            "late_submission_minimum_percent_enabled": minimum_percent > 0,
            "late_submission_minimum_percent": float(minimum_percent),
            "missing_submission_deduction_enabled": False,
            "missing_submission_deduction": 100.0,
        }

    def fail(self, method=None, path="", *, status=500, skip=0, times=1, after_write=False):
        """Let `skip` matching requests pass, then answer the next `times` with `status`.

        `path` is a regular expression, searched for in the paths of both servers. With
        `after_write` the request takes effect and only its answer is lost. For an outage, give
        `times=math.inf`, and end it with `faults.clear()`.
        """
        self.faults.append(Fault(method, path, status, skip, times, after_write))

    def throttle(self, status, **when):
        """Refuse requests with 403 or 429 and "Rate Limit Exceeded". `when` is as for `fail`."""
        self.fail(status=status, **when)

    def requests(self, method=None, path="", *, server=None):
        """The entries of `log` that match. `path` is a regular expression."""
        return [
            entry
            for entry in self.log
            if method in (None, entry.method)
            and server in (None, entry.server)
            and re.search(path, entry.path)
        ]

    def leaks(self):
        """The requests that brought a token to the file store."""
        return [
            r
            for r in self.requests(server="files")
            if r.authorization or self.token in str(r.params)
        ]

    @property
    def students(self):
        return [user for user, e in self.enrollments.items() if e["type"].startswith("Student")]

    def new_id(self):
        return next(self._ids)

    def tick(self):
        self.now += timedelta(seconds=1)
        return self.now

    def store(self, name, data, owner):
        """Keep a file and return its id. A name that its owner has used gains -1, -2 and so on."""
        taken = {self.files[i]["display_name"] for i, user in self.owners.items() if user == owner}
        stem, extension = re.fullmatch(r"(.*?)(\.[^.]*)?", name).groups("")
        shown, numbers = name, itertools.count(1)
        while shown in taken:
            shown = f"{stem}-{next(numbers)}{extension}"
        number = self.new_id()
        self.contents[number], self.owners[number] = data, owner
        self.files[number] = {
            "id": number,
            "display_name": shown,
            "filename": urlencode({"": name})[1:],
            "content-type": mimetypes.guess_type(name)[0] or "application/octet-stream",
            "size": len(data),
            "url": f"{self.url}/files/{number}/download?download_frd=1&verifier=v{number}",
            "created_at": stamp(self.now),
            "updated_at": stamp(self.now),
        }
        return number

    def user_json(self, user, include=()):
        result = {k: v for k, v in self.users[user].items() if k != "email" or "email" in include}
        if "enrollments" in include:
            result["enrollments"] = [self.enrollments[user]]
        return result

    def _enroll(self, login, kind, state="active", **fields):
        user, name = self.new_id(), fields.get("name", login)
        self.users[user] = {
            "id": user,
            "name": name,
            "sortable_name": name,
            "short_name": name,
            "login_id": login,
            "sis_user_id": f"{user:08}",
            "email": f"{login}@example.edu",
        } | fields
        self.enrollments[user] = {
            "id": user + 50000,
            "user_id": user,
            "course_id": self.course_id,
            "course_section_id": 1,
            "type": kind,
            "role": kind.replace("View", ""),
            "enrollment_state": state,
        }
        return user


class Routes:
    """The HTTP side of a `Canvas`: one app for the API, and one for the file store."""

    def __init__(self, canvas):
        self.canvas, self.uploads, self.jobs = canvas, {}, {}
        course = "/api/v1/courses/<int:course>"
        assignment = course + "/assignments/<int:assignment>"
        submission = assignment + "/submissions/<int:user>"
        api = [
            ("GET", "/api/v1/users/self", self.own_user),
            ("GET", "/api/v1/users/self/profile", self.own_user),
            ("GET", course, self.course),
            ("GET", course + "/users", self.users),
            ("GET", course + "/search_users", self.users),
            ("GET", course + "/enrollments", self.enrollments),
            ("GET", course + "/sections", lambda: self.page([{"id": 1, "name": "Section 1"}])),
            ("GET", course + "/late_policy", self.late_policy),
            ("GET", course + "/groups", self.groups),
            ("GET", "/api/v1/group_categories/<int:category>/groups", self.groups),
            ("GET", "/api/v1/groups/<int:group>", self.group_json),
            ("GET", "/api/v1/groups/<int:group>/users", self.group_users),
            ("GET", course + "/assignments", self.assignments),
            ("GET", assignment, self.assignment),
            ("GET", assignment + "/overrides", lambda assignment: self.page(assignment.overrides)),
            ("GET", assignment + "/submissions", self.submissions),
            (
                "GET",
                submission,
                lambda assignment, user: assignment.submission(user, listed("include")),
            ),
            ("PUT", submission, self.update),
            ("POST", assignment + "/submissions/update_grades", self.start_job),
            ("GET", "/api/v1/progress/<int:job>", self.poll_job),
            ("POST", submission + "/comments/files", self.start_upload),
            ("GET", "/api/v1/files/<int:file>", lambda file: canvas.files[file]),
            ("GET", "/api/v1/files/<int:file>/create_success", lambda file: canvas.files[file]),
            ("POST", "/api/v1/files/<int:file>/create_success", lambda file: canvas.files[file]),
            ("GET", "/files/<int:file>/download", self.download),
        ]
        files = [("POST", "/upload", self.upload), ("GET", "/stored/<int:file>", self.stored)]
        self.apps = [self.app("api", api), self.app("files", files)]

    def app(self, server, routes):
        app = Flask(__name__)
        for method, path, view in routes:
            app.add_url_rule(path, method + path, view, methods=[method])
        app.before_request(lambda: self.before(server))
        app.after_request(self.after)
        app.register_error_handler(404, lambda _: error(404, NOT_FOUND))
        return app

    def before(self, server):
        """Log the request, apply the faults, check the token, and look up the ids in the path."""
        canvas = self.canvas
        request.get_data()  # Keeps the raw body, in which `upload` sees the order of the fields.
        g.params = nest([*request.args.items(multi=True), *request.form.items(multi=True)])
        g.params |= request.get_json(silent=True) or {}
        header = request.headers.get("Authorization")
        g.entry = Logged(server, request.method, request.path, g.params, header)
        canvas.log.append(g.entry)
        g.fault = next((fault for fault in canvas.faults if fault.strikes()), None)
        if g.fault and not g.fault.after_write:
            return g.fault.response()
        token = header.removeprefix("Bearer ") if header else g.params.get("access_token")
        g.signed_in = token == canvas.token
        # The manual asks for the token when confirming an upload, but the uuid is enough.
        confirming = request.path.endswith("/create_success") and "uuid" in g.params
        if request.path.startswith("/api/") and not (g.signed_in or confirming):
            response = error(
                401, "Invalid access token." if token else "user authorization required"
            )
            response.headers["WWW-Authenticate"] = 'Bearer realm="canvas-lms"'
            return response
        ids = request.view_args or {}
        known = {
            "course": [canvas.course_id],
            "assignment": canvas.assignments,
            "user": canvas.students,
            "group": canvas.groups,
            "category": [group["group_category_id"] for group in canvas.groups.values()],
            "file": canvas.files,
            "job": self.jobs,
        }
        if any(value not in known[name] for name, value in ids.items()):
            abort(404)
        ids.pop("course", None)
        if "assignment" in ids:
            ids["assignment"] = canvas.assignments[ids["assignment"]]
            if request.method != "GET" and not canvas.can_grade:
                return forbidden()
        return None

    def after(self, response):
        if g.fault:
            response = g.fault.response()
        if g.entry.server == "api":
            response.headers.setdefault("X-Rate-Limit-Remaining", "700.0")
        g.entry.status = response.status_code
        return response

    def page(self, rows):
        """One page of `rows`. As with Canvas's bookmarks, there is no link to the last."""
        size = min(int(g.params.get("per_page", 10)), self.canvas.page_size)
        page = str(g.params.get("page", "first"))
        start = 0
        if page.startswith("bookmark:"):
            start = int(base64.b16decode(page.removeprefix("bookmark:")))
        kept = [
            (k, v) for k, v in request.values.items(multi=True) if k not in ("page", "access_token")
        ]
        pages = {"current": page, "first": "first"}
        if start + size < len(rows):
            pages["next"] = "bookmark:" + base64.b16encode(b"%d" % (start + size)).decode()
        response = jsonify(rows[start : start + size])
        response.headers["Link"] = ",".join(
            f'<{request.base_url}?{urlencode([*kept, ("page", mark)])}>; rel="{name}"'
            for name, mark in pages.items()
        )
        return response

    def own_user(self):
        return self.canvas.user_json(self.canvas.teacher)

    def course(self):
        return {
            "id": self.canvas.course_id,
            "name": "Machine Learning",
            "course_code": "ML 101",
            "workflow_state": "available",
            "time_zone": "America/New_York",
            "enrollments": [{"type": "teacher", "user_id": self.canvas.teacher}],
        }

    def enrolled(self, states):
        states = states or ("active", "invited")
        return [e for e in self.canvas.enrollments.values() if e["enrollment_state"] in states]

    def users(self):
        include = listed("include")
        kinds = listed("enrollment_type") or ["student", "teacher", "ta"]
        if "test_student" in include:
            kinds = [*kinds, "student_view"]
        types = [kind.title().replace("_", "") + "Enrollment" for kind in kinds]
        found = [
            e["user_id"] for e in self.enrolled(listed("enrollment_state")) if e["type"] in types
        ]
        found.sort(key=lambda user: self.canvas.users[user]["sortable_name"])
        return self.page([self.canvas.user_json(user, [*include, "email"]) for user in found])

    def enrollments(self):
        types = listed("type")
        found = [e for e in self.enrolled(listed("state")) if not types or e["type"] in types]
        return self.page([e | {"user": self.canvas.user_json(e["user_id"])} for e in found])

    def late_policy(self):
        """A course that never had a policy answers 404."""
        return {"late_policy": self.canvas.late_policy or abort(404)}

    def group_json(self, group):
        members = self.canvas.members[group]
        result = self.canvas.groups[group] | {"members_count": len(members)}
        if "users" in listed("include"):
            result["users"] = [self.canvas.user_json(user) for user in members]
        return result

    def groups(self, category=None):
        found = [
            i for i, v in self.canvas.groups.items() if category in (None, v["group_category_id"])
        ]
        return self.page([self.group_json(group) for group in found])

    def group_users(self, group):
        return self.page([self.canvas.user_json(user) for user in self.canvas.members[group]])

    def assignments(self):
        return self.page([a.json(listed("include")) for a in self.canvas.assignments.values()])

    def assignment(self, assignment):
        extra = ["all_dates"] if true(g.params.get("all_dates")) else []
        return assignment.json(listed("include") + extra)

    def submissions(self, assignment):
        """Everyone's, the test student's and inactive students' too."""
        enrolled = {e["user_id"] for e in self.enrolled(("active", "invited", "inactive"))}
        users = [user for user in self.canvas.students if user in enrolled]
        if true(g.params.get("grouped")):
            users = [user for user in users if assignment._graded_with(user)[0].user_id == user]
        return self.page([assignment.submission(user, listed("include")) for user in users])

    def update(self, assignment, user):
        change, teacher = g.params.get("submission", {}), self.canvas.teacher
        if not self.may_write(assignment, change, g.params.get("comment", {})):
            return forbidden()
        status = change.get("late_policy_status") or None
        if status not in (None, "late", "missing", "extended", "none"):
            return error(422, "Late policy status is not included in the list")
        try:
            changed = self.grade(assignment, user, change)
        except ValueError as problem:
            return {"error": str(problem)}, 400
        if "late_policy_status" in change or "seconds_late_override" in change:
            if "late_policy_status" not in change:
                status = assignment.submission(user)["late_policy_status"]
            seconds = change.get("seconds_late_override")
            assignment.set_status(user, status, None if seconds == "" else seconds, by=teacher)
        self.comment(assignment, user, g.params.get("comment", {}))
        # Like Canvas, this answers with the group's first member, who need not be `user`.
        everyone = [assignment.submission(member, ()) for member in changed]
        return assignment.submission(changed[0]) | {"all_submissions": everyone}

    def may_write(self, assignment, change, comment):
        settings = assignment.settings
        if change and not settings["published"]:
            return False
        if "posted_grade" in change and not settings["grades_published"]:
            return False
        owners = {self.canvas.owners.get(int(i)) for i in comment.get("file_ids", [])}
        return owners <= {self.canvas.teacher, None}

    def grade(self, assignment, user, change):
        """Apply `posted_grade` or `excuse`, and return whose submissions changed."""
        grade, teacher = change.get("posted_grade"), self.canvas.teacher
        if true(change.get("excuse")):
            if grade not in (None, ""):
                raise ValueError("Cannot simultaneously grade and excuse an assignment")
            assignment.excuse(user, by=teacher)
            return [user]
        if grade is None and change.get("excuse") in (None, False):
            return [user]
        # A grade that cannot be read clears the score, and so does excuse=false in a form.
        possible, text = assignment.settings["points_possible"], str(grade).strip().lower()
        score = {"pass": possible, "complete": possible, "fail": 0, "incomplete": 0}.get(text)
        if number := re.fullmatch(r"([+-]?\d*\.?\d+)(%?)", text):
            score = float(number[1]) * possible / 100 if number[2] else float(number[1])
        return assignment.grade(user, score, by=teacher)

    def comment(self, assignment, user, comment):
        text = comment.get("text_comment")
        files = [int(i) for i in comment.get("file_ids", []) if int(i) in self.canvas.files]
        if text or files:
            assignment.comment(
                user,
                text,
                by=self.canvas.teacher,
                group=true(comment.get("group_comment")),
                file_ids=files,
                attempt=int(comment.get("attempt") or 0),
            )

    def start_job(self, assignment):
        grades = g.params.get("grade_data")
        if not grades:
            return {"error": "'grade_data' parameter required"}, 400
        if not assignment.settings["published"]:
            return forbidden()
        job = self.canvas.new_id()
        progress = {
            "id": job,
            "tag": "submissions_update",
            "workflow_state": "queued",
            "completion": None,
            "message": None,
            "url": f"{self.canvas.url}/api/v1/progress/{job}",
        }
        self.jobs[job] = progress, assignment, grades
        return progress

    def poll_job(self, job):
        """A job is running at the first poll, and does its work at the second."""
        progress, assignment, grades = self.jobs[job]
        if progress["workflow_state"] == "queued":
            progress["workflow_state"] = "running"
        elif progress["workflow_state"] == "running":
            problem = self.run_job(assignment, grades)
            state = "failed" if problem else "completed"
            progress.update(workflow_state=state, message=problem, completion=100.0)
        return progress

    def run_job(self, assignment, grades):
        limit, self.canvas.bulk_fails_after = self.canvas.bulk_fails_after, None
        unknown = [user for user in grades if int(user) not in self.canvas.students]
        for done, user in enumerate(user for user in grades if user not in unknown):
            if done == limit or not self.may_write(assignment, grades[user], grades[user]):
                return "Unexpected error"
            try:
                self.grade(assignment, int(user), grades[user])
            except ValueError as problem:
                return str(problem)
            self.comment(assignment, int(user), grades[user])
        return f"Couldn't find User(s) with API ids {', '.join(unknown)}" if unknown else None

    def start_upload(self, assignment, user):
        key = f"upload-{self.canvas.new_id()}"
        self.uploads[key] = {"key": key, "filename": g.params.get("name", "file")}
        url = self.canvas.files_url + "/upload"
        return {"upload_url": url, "upload_params": self.uploads[key], "file_param": "file"}

    def upload(self):
        """Take exactly the signed fields, with the file last, and redirect to the API."""
        signed = self.uploads.get(request.form.get("key"))
        if request.form.to_dict() != signed or "file" not in request.files:
            return "The upload does not match its policy.", 403
        if re.findall(rb'form-data; name="(\w+)"', request.get_data())[-1] != b"file":
            return "The file must be the last field.", 400
        data = request.files["file"].read()
        file = self.canvas.store(signed["filename"], data, self.canvas.teacher)
        return redirect(f"{self.canvas.url}/api/v1/files/{file}/create_success?uuid=v{file}", 303)

    def download(self, file):
        if not g.signed_in and g.params.get("verifier") != f"v{file}":
            return forbidden()
        return redirect(f"{self.canvas.files_url}/stored/{file}?signature=s{file}")

    def stored(self, file):
        if g.params.get("signature") != f"s{file}":
            return "The signature does not match.", 403
        return Response(
            self.canvas.contents[file], mimetype=self.canvas.files[file]["content-type"]
        )


class Quiet(WSGIRequestHandler):
    """Keeps the request lines out of a test's output."""

    def log_request(self, *args):
        pass


def nest(pairs):
    """Read form fields as Rails does: `a[b][]=1` is {"a": {"b": ["1"]}}, and a repeat replaces."""
    result = {}
    for name, value in pairs:
        *parents, last = re.findall(r"[^\[\]]+", name)
        place = result
        for parent in parents:
            place = place.setdefault(parent, {})
        if name.endswith("[]"):
            place.setdefault(last, []).append(value)
        else:
            place[last] = value
    return result


def listed(name):
    value = g.params.get(name, [])
    return value if isinstance(value, list) else [value]


def true(value):
    return str(value).lower() in ("true", "1", "yes", "on")


def moment(value):
    if isinstance(value, str):
        return datetime.fromisoformat(value.replace("Z", "+00:00"))
    return value


def stamp(value):
    return value and value.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def error(status, message, **more):
    response = jsonify(errors=[{"message": message}], **more)
    response.status_code = status
    return response


def forbidden():
    """A good token without the right: a 403 that is no throttle."""
    return error(403, "user not authorized to perform that action", status="unauthorized")
