"""Tells which calls change or reach the world outside the program, by the names that common libraries use."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Literal

from waypost.search.graph.nodes import Edge

Effect = Literal["data write", "network", "file", "process", "queue", "cache"]

# A call on anything, a bare call, and either of them.
_ANY, _NONE, _EITHER = "*", "^", "* ^"

# Each rule is what a call is made on, and the names called. Words are in lower case and without underscores, so one
# serves `bulk_create`, `bulkCreate` and `BulkCreate`; `*` is any letters and `+` at least one.
# A receiver that ends in `…` may stand
# further up the chain, as `objects` does in `objects.filter().update()`, and one that starts with `^` begins the chain.
_RULES: dict[Effect, list[tuple[str, str]]] = {
    "cache": [
        ("*cache*… *redis*…", "set setmany setmulti setex setnx getorset add put write remember forever touch expire"),
        ("*cache*… *redis*…", "delete deletemany del forget clear flush* evict invalidate* incr incrby decr"),
        ("*cache*… *redis*…", "aset asetmany aadd adelete adeletemany aclear hset hmset hdel sadd zadd"),
        ("localstorage sessionstorage", "setitem removeitem clear"),
        (_NONE, "revalidatepath revalidatetag"),
    ],
    "queue": [
        (_ANY, "delay delayoncommit applyasync sendtask enqueue* performlater performasync performin performat"),
        (_ANY, "deliverlater publish publishevent publishmessage publishasync basicpublish convertandsend"),
        (_ANY, "produce lpush rpush xadd"),
        ("*queue… *producer… *kafka*… *sqs*… *broker… *topic… *bus…", "send* put* push add dispatch later"),
    ],
    "process": [
        ("subprocess", "run call popen check* getoutput getstatusoutput"),
        ("os", "system popen execl* execv* spawn* fork kill* startprocess"),
        ("childprocess open3", "*"),
        ("process deno bun", "start spawn* kill run command"),
        ("exec", "command*"),
        ("getruntime", "exec"),
        ("command", "new"),
        ("multiprocessing", "process pool"),
        (_EITHER, "createsubprocess* processbuilder execa"),
        (_NONE, "system popen fork vfork exec execl* execv* execsync execfile posixspawn* spawnsync kill"),
        (_NONE, "shellexec procopen passthru createprocess*"),
    ],
    "network": [
        ("^requests… ^got… httpx… aiohttp… urllib3… axios… ky… http… https…", "get post put patch delete head request"),
        (
            "^requests… httpx… http… reqwest*… ureq… faraday… httparty… superagent…",
            "get post postform send do stream execute",
        ),
        ("*httpclient… *apiclient… *restclient… resttemplate… webclient…", "get* post* put* patch* delete* send*"),
        ("*httpclient… resttemplate… urlsession…", "request* execute* exchange newcall data datatask upload*"),
        ("*client *transport", "post do request sendasync roundtrip"),
        ("*sock… *socket…", "connect createconnection bind send sendall sendto emit"),
        ("net tcpstream", "dial* listen connect"),
        ("window globalthis jquery", "fetch ajax"),
        (
            "^stripe… ^boto3… ^twilio… ^openai… ^anthropic…",
            "create* retrieve* list* get+ put+ update* modify delete* cancel confirm capture send* invoke* upload* "
            "download* describe* stream converse* query scan",
        ),
        ("mail…", "send"),
        (_EITHER, "urlopen urlretrieve openconnection xmlhttprequest websocket sendbeacon listenandserve*"),
        (_EITHER, "smtp smtpssl sendmail* sendemail* sendmassmail delivernow putobject deleteobject uploadfile*"),
        (_NONE, "fetch axios curl wget ssh scp rsync connect sendto sendmsg fsockopen curlexec curleasyperform mail"),
    ],
    "file": [
        (
            "os shutil fs fsp fse fs.promises fspromises file file.files fileutils ioutil directory filesystem "
            "filemanager filemanager.default fserr fserr.tokio",
            "open* fdopen create* write* append appendfile* appendall* appendtext save put truncate touch readfile* "
            "readall* readtostring remove* unlink* delete* rm* rename* move* mv copy* cp* mkdir* makedirs chmod chown "
            "link hardlink symlink",
        ),
        ("*storage", "open save put putfile* append delete copy move"),
        ("os", "replace"),
        ("fs fserr fserr.tokio", "read"),
        (_ANY, "writetext writebytes readtext readbytes unlink mkdir mkdirs rmdir tocsv toparquet savefig"),
        ("json pickle", "dump"),
        ("tempfile", "mk* *temporary*"),
        (_EITHER, "filestream fileinputstream fileoutputstream filereader filewriter streamwriter"),
        (_EITHER, "ifstream ofstream servefile sendfile"),
        (_NONE, "open openat fopen creat write fwrite pwrite fsync fdatasync ftruncate unlink rename mkdir rmdir"),
        (_NONE, "fileputcontents filegetcontents rm mv cp ln tee touch chmod"),
    ],
    "data write": [
        (_ANY, "save asave saveall saveasync saveandflush savechanges* persist commit commitasync upsert* tosql"),
        (_ANY, "*bulkcreate *bulkupdate bulkwrite bulkinsert *getorcreate *updateorcreate firstorcreate findorcreate*"),
        (_ANY, "insertone insertmany insertall createmany updateone updatemany updateall replaceone findoneand*"),
        (_ANY, "deleteone deletemany deleteall deleteby* destroyall updatecolumn* updateattribute*"),
        (_ANY, "executemany executescript executeupdate executenonquery executesql executebatch executeraw*"),
        (_ANY, "execcontext putitem updateitem deleteitem create! update!"),
        (
            "objects… manager… defaultmanager… basemanager… entitymanager… *queryset… qs… *repo… *repository… *dao… "
            "db… database… prisma… knex… supabase… collection… table… tx… model… query… filter… where…",
            "create acreate insert* update aupdate delete adelete exec truncate",
        ),
        ("db dbsession session entitymanager em", "add addall merge"),
        ("*cursor… cur conn connection… db… session tx stmt pdo pool sqlx… sqlite3… psycopg*…", "execute exec"),
        (_NONE, "sqlite3exec sqlite3step pqexec* mysqlquery mysqliquery psql mysql"),
    ],
}

_REMOVALS = frozenset({"delete", "adelete", "destroy", "destroy!"})
# The parts of a request or a response are plain values, though the name of a network library stands before them.
_MESSAGE_PART = re.compile(
    r"(?:\A|\.)(?:header(?:s|map)?|trailer|cookies|params|query|url|(?:post)?form|json|context|extensions)\Z"
)
# The languages' own collections, which a variable's name does not turn into a queue, a cache or a table.
_COLLECTION = re.compile(
    r"(?:\A|\.)(?:(?:Weak|Hash|BTree|Tree|Linked|ConcurrentHash|FxHash|Index)?(?:Map|Set)|Array(?:List|Deque)?|List|Vec|"
    r"VecDeque|Dictionary|OnceLock|OnceCell|list|set|(?:default|Ordered)?[dD]ict|deque)\.\w+\Z"
)
_COLLECTION_METHODS = frozenset({"add", "clear", "delete", "insert", "push", "put", "set", "truncate", "update"})
_STORE = re.compile(r"redis|memcache|storage|prisma|knex|supabase|sql|\bdb\b|\bfs\b|file", re.IGNORECASE)
# Here a library's function is never called by its bare name unless it is imported, which gives it its full one.
_NO_GLOBALS = ("go", "rust", "jvm", "csharp")
# C's names that mean something else where they are no built-in.
_SYSTEM_CALLS = {"javascript": ("connect", "open", "write", "system", "fork"), "python": ("connect", "write")}
# `order.delete()` and `await order.destroy()` write a record. `headers.delete(name)` and `stream.destroy()` do not.
_RECORD_REMOVAL = re.compile(r"\.a?delete\(\s*(?:\)|using\b)|\bawait .*\.destroy\(")
_RECORDS_ARE_DESTROYED = ("ruby", "php")
_NOISE = re.compile(r"[_()\[\]@$]|node:")
# Only the end of a long chain says what it does.
_NAME_LENGTH = 120


@lru_cache(4096)
def effect_of(dotted: str) -> Effect | None:
    receiver, dot, name = _NOISE.sub("", dotted[-_NAME_LENGTH:].lower()).replace("/", ".").rpartition(".")
    # Of `(a || b).exec()` only the dot is left, and it is still no bare call.
    receiver = receiver or ("?" if dot else "")
    for effect, receivers, names in _compiled():
        if names.fullmatch(name) and receivers.search(receiver):
            return None if effect == "network" and _MESSAGE_PART.search(receiver) else effect
    return None


def effect_of_call(edge: Edge, line: Callable[[], str]) -> Effect | None:
    """The effect of a call that is not followed into the repository. `line` reads its line, which few calls need."""
    call, family = edge.call, edge.file.family
    is_bare = "." not in edge.full_name and not call.receiver
    if is_bare and (edge.how == "dynamic" or (family in _NO_GLOBALS and not call.name[0].isupper())):
        return None
    if is_bare and call.name in _SYSTEM_CALLS.get(family, ()):
        return None
    # In Rust a capital begins a struct or a variant, which is only a value.
    if _COLLECTION.search(edge.full_name) or (family == "rust" and (call.macro or call.name[0].isupper())):
        return None
    written = f"{call.receiver.removesuffix('::')}.{call.name}"
    effect = effect_of(edge.full_name) or (effect_of(written) if call.receiver else None)
    if family == "rust" and call.name.startswith("persist"):
        return "file"
    if effect in ("cache", "queue", "data write") and call.name.lower() in _COLLECTION_METHODS:
        return effect if _STORE.search(f"{edge.full_name} {written}") or _may_leave(edge, effect, line) else None
    if not effect and call.name in _REMOVALS:
        destroys = call.name.startswith("destroy") and family in _RECORDS_ARE_DESTROYED
        return "data write" if destroys or _RECORD_REMOVAL.search(line()) else None
    return effect


def _may_leave(edge: Edge, effect: Effect, line: Callable[[], str]) -> bool:
    """Whether a call such as `queue.push` or `cache.set` may reach past the process, and not only a collection."""
    family = edge.file.family
    if family in ("javascript", "rust"):
        # There, what waits for another process is awaited.
        return "await" in line() or (effect == "data write" and family == "javascript")
    return effect != "queue" or family in ("php", "ruby")


@cache
def _compiled() -> list[tuple[Effect, re.Pattern[str], re.Pattern[str]]]:
    return [
        (
            effect,
            re.compile("|".join(map(_receiver, receivers.split()))),
            re.compile(f"(?:{'|'.join(map(_word, names.split()))})!?"),
        )
        for effect, rules in _RULES.items()
        for receivers, names in rules
    ]


def _receiver(word: str) -> str:
    if word == _ANY:
        return "."
    start = r"\A" if word.startswith("^") else r"(?:\A|\.)"
    return start + _word(word.strip("^…")) + (r"(?:\.|\Z)" if word.endswith("…") else r"\Z")


def _word(word: str) -> str:
    return re.escape(word).replace(r"\*", r"\w*").replace(r"\+", r"\w+")
