"""A platform whose protocol is all `lti1p3platform`'s. We give it pages, one user and a gradebook."""

import threading
from html import escape

from flask import Flask, jsonify, request
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService
from pylti1p3.dynamic_registration import generate_key_pair
from werkzeug.serving import make_server

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"


class OtherPlatform(LTI1P3PlatformConfAbstract):
    """On `localhost`, which a browser takes for another site than `127.0.0.1`."""

    def init_platform_config(self, tool):
        self.activity, self.gradebook, self.marked = None, {}, threading.Event()
        self.server = make_server("127.0.0.1", 0, _pages(self), threaded=True)
        self.address = f"http://localhost:{self.server.server_port}"
        private, public = generate_key_pair(2048)
        self._registration = (
            Registration()
            .set_iss(self.address)
            .set_client_id("riskgrader")
            .set_deployment_id("1")
            .set_oidc_login_url(f"{tool}/lti/login")
            .set_launch_url(f"{tool}/lti/launch")
            .set_deeplink_launch_url(f"{tool}/lti/choose")
            .set_tool_key_set_url(f"{tool}/lti/keys")
            .set_platform_public_key(public)
            .set_platform_private_key(private)
        )

    def get_registration_by_params(self):
        return self._registration

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()


class _Request(Request):
    def build_metadata(self, request):
        return {
            "method": request.method,
            "get_data": request.args.to_dict(),
            "headers": request.headers,
            "json": request.get_json(silent=True),
        }


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return f'<h1>Course</h1><iframe src="{escape(url)}" width="700" height="600"></iframe>'


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def prepare_launch(self, asked):
        platform = self._platform_config
        self.set_launch_context_claim("7", context_title="Invented course")
        if asked["login_hint"] == "teacher":
            self.set_user_data("teacher", [ROLE + "Instructor"], "Invented teacher")
            self.set_dl(f"{platform.address}/chosen")
            self.set_ags(f"{platform.address}/columns")
        else:
            self.set_user_data("learner", [ROLE + "Learner"], "Invented s1", "s1@example.edu")
            self.set_resource_link_claim("1")
            self.set_custom_parameters_claim(platform.activity["custom"])
            self.set_ags(f"{platform.address}/columns", f"{platform.address}/columns/1")

    def render_launch_form(self, form):
        fields = "".join(
            f'<input type="hidden" name="{name}" value="{form[name]}">' for name in ("state", "id_token")
        )
        script = "<script>document.forms[0].submit()</script>"
        return f'<form method="post" action="{form["launch_url"]}">{fields}</form>{script}'


class _Grades(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None

    def update_score(self, line_item_id, score):
        self.platform_config.gradebook[score["userId"]] = score
        self.platform_config.marked.set()
        return UpdateScoreStatus.SUCCESS


def _pages(platform):
    app = Flask(__name__)

    @app.get("/course/<user>")
    def course(user):
        login = _Login(_Request(request), platform)
        login.set_lti_message_hint("activity")
        return (login.set_deeplinking_launch_url() if user == "teacher" else login).initiate_login(user)

    @app.get("/authenticate")
    def authenticate():
        return _Launch(_Request(request), platform).lti_launch()

    @app.get("/keys")
    def keys():
        return jsonify(platform.get_jwks())

    @app.post("/token")
    def token():
        return jsonify(platform.get_access_token(request.form))

    @app.post("/chosen")
    def chosen():
        [platform.activity] = platform.validate_deeplinking_resp(request.form)
        return "Activity added"

    @app.post("/columns/<column>/scores")
    def scores(column):
        grades = _Grades(_Request(request), platform, f"{platform.address}/columns")
        return "", grades.handle_resp(grades.handle_update_score, line_item_id=column).code

    return app
