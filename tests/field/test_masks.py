"""A random secret is masked however it is given, and what is no secret stays exact, so that it can be edited."""

import random
import string

import pytest

from waypost.access.masking import mask

# `@@` stands for the secret.
FORMS = r'''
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
'''.strip().split("\n")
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
