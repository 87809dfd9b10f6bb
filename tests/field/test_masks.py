"""A random secret is masked however it is given, and what is no secret stays exact, so that it can be edited."""

import random
import string

import pytest

from waypost.access.masking import mask
from waypost.access.written_masks import written_since
from waypost.model.scope import EVERYTHING

# `@@` stands for the secret.
FORMS = r"""
const apiKey: string = '@@';
const API_TOKEN: &'static str = "@@";
SECRET_KEY: Final[str] = "@@"
password: str | None = "@@"
private val clientSecret: String = "@@"
var apiKey string = "@@"
static const char api_key[] = "@@";
Dim password As String = "@@"
public string Password { get; set; } = "@@";
signingKey := []byte("@@")
token = SecretStr("@@")
let secret = String::from("@@");
api_key: str = Field(default="@@")
SECRET_KEY = (⏎    "@@"⏎)
token <- "@@"
API_TOKEN ?= @@
if request.token == "@@":
os.environ.get("SECRET_KEY", "@@")
env("DB_PASSWORD", default="@@")
os.getenv("API_KEY") or "@@"
process.env.JWT_SECRET || '@@'
process.env["JWT_SECRET"] ?? '@@'
ENV.fetch("SECRET_KEY_BASE") { "@@" }
env::var("API_TOKEN").unwrap_or("@@".into())
define('DB_PASSWORD', '@@');
source.setPassword("@@");
  - "POSTGRES_PASSWORD=@@"
  - MYSQL_ROOT_PASSWORD=@@
  DB_PASS: ${DB_PASS:-@@}
spring.datasource.password=@@
"Server=db;User Id=sa;Password=@@"
"Server=db;Uid=sa;Pwd=@@;Encrypt=true"
https://api.shop.test/v1?api_key=@@&page=2
  - name: DB_PASSWORD⏎    value: @@
  - name: API_TOKEN⏎    value: "@@"
{"name": "API_TOKEN", "value": "@@"}
variable "db_password" {⏎  default = "@@"
<password>@@</password>
<add key="ApiKey" value="@@" />
<string name="maps_api_key">@@</string>
<key>API_KEY</key>⏎<string>@@</string>
ENV API_TOKEN @@
ENV API_TOKEN=@@ PORT=80
#define API_KEY "@@"
requirepass @@
mysql --password=@@ shop
deploy --token @@ --force
curl -H "X-Api-Key: @@" localhost
{password: @@, user: app}
body = "{\"token\": \"@@\"}"
STRIPE_SECRET_LIVE = "@@"
passphrase: @@
kind: Secret⏎data:⏎  anything: @@
""".strip().split("\n")
ALPHABETS = [string.ascii_letters + string.digits, "0123456789abcdef", string.ascii_lowercase + string.digits]


def secrets(alphabet, length):
    draw = random.Random(length)
    return ["".join(draw.choices(alphabet, k=length)) for _ in range(3)]


@pytest.mark.parametrize("form", FORMS)
def test_a_random_secret_is_masked_and_nothing_around_it(form):
    text = form.replace("⏎", "\n") + "\n"
    for secret in (each for alphabet in ALPHABETS for length in (24, 40) for each in secrets(alphabet, length)):
        assert mask(text.replace("@@", secret)) == text.replace("@@", "[masked]")


@pytest.mark.parametrize("secret", ["q7Zx$2Lm9Pv4Rt8K", "q7Zx.2Lm9.Pv4Rt8K", "$q7Zx2Lm9Pv4Rt8K", "q7Z*x2L%s9P&v4?Rt8K"])
@pytest.mark.parametrize("form", ["password={}", "password = '{}'", "mysql://app:{}@db/app", "Password={};Port=1"])
def test_punctuation_does_not_hide_a_password(form, secret):
    assert mask(form.format(secret)) == form.format("[masked]")


KEPT = r"""
postgres://postgres:postgres@localhost/shop
amqp://guest:guest@rabbit:5672
https://{token}:x-oauth-basic@git.shop.test/a.git
mysql://shop:shop@db/shop
mysql://admin:root@db/shop
postgresql://scott:tiger@localhost/test
postgres://me:mysecretpassword@db
https://USER:API_TOKEN@shop.test
postgres://#{user}:#{password}@db
postgres://[user]:[password]@db
postgres://app:$DB_PASSWORD@db
http://localhost:8080?to=me@shop.test
token = self.lexer.tokens2.first
password = base64.b64decode
token = args.oauth2_token_v2
token = ctx.s3.v4.token2
  - name: DB_PASSWORD⏎    valueFrom:
  password: {{ .Values.db.password | b64enc }}
  password: $DB_PASSWORD_2024
axios.CancelToken = CancelToken$1;
fail("Unknown token "+b[0]);if(d2){x("y")}
name = order.SelectToken("Items[0].Name")
validate_password("django4242")
System.Core, Culture=neutral, PublicKeyToken=b77a5c561934e089
ftp://anonymous:me%40shop.test@files.shop.test
TOKEN_URL = "auth0.shop.test/oauth2/v1"
fields = ("password", "password2_confirm")
The token sha256-based scheme is described below.
<password>${env.PASSWORD2}</password>
kind: ConfigMap⏎data:⏎  build: 4f9a1c7e2b8d4036
""".strip().split("\n")


@pytest.mark.parametrize("text", KEPT)
def test_placeholders_defaults_and_code_stay_exact(text):
    text = text.replace("⏎", "\n")
    assert mask(text) == text


@pytest.mark.parametrize("password", ["hunter2", "sunshine", "p%40ssW0rd9x", "Tr0ub4dor"])
def test_any_other_password_in_a_url_is_masked(password):
    assert mask(f"postgres://app:{password}@db/app") == "postgres://app:[masked]@db/app"


SECRET = "q7Zx2Lm9Pv4Rt8Kd3Ws6"
NOTICE = "Masked credentials are not searched"


def test_an_empty_search_says_that_masked_text_is_not_searched_whatever_the_query(repo):
    project = repo({"api/conf.py": f"TOKEN = '{SECRET}'\n", "web/a.py": "shown = '[masked]'\n"}, git=False)
    for mode in ("text", "regex"):
        right, wrong = (project.search(query, mode=mode).text.split("\n")[0] for query in (SECRET, "No such thing"))
        assert NOTICE in right and right == wrong
    assert NOTICE not in project.search(SECRET, mode="text", domain="web").text
    assert NOTICE not in project.search("TOKEN", mode="text").text
    project.write("api/conf.py", "TOKEN = None\n")
    assert NOTICE not in project.search(SECRET, mode="text").text


@pytest.mark.parametrize("form", ["TOKEN = '{}'", "url = 'mysql://app:{}@db'", "key = 'AKIA{}'"])
def test_a_mask_that_was_written_back_is_found_and_a_read_says_so(repo, form):
    text = f"shown = 'password=[masked]'\n{form.format(SECRET[:16].upper())}\n"
    project = repo({"conf.py": text})
    main = project.workspace.repos.main
    assert written_since(main.gate, main.git, "conf.py", EVERYTHING) == []
    project.write("conf.py", "import os\n" + project.read_one("conf.py").text + "label = '[masked]'\n")
    assert written_since(main.gate, main.git, "conf.py", EVERYTHING) == [3]
    assert "the file itself holds the text [masked]" in project.read("conf.py").text


def test_a_mask_that_was_copied_into_a_new_file_is_found_without_git(repo):
    main = repo({"new.yaml": "note: '[masked]'\npassword: [masked]\n"}, git=False).workspace.repos.main
    assert written_since(main.gate, main.git, "new.yaml", EVERYTHING) == [2]
