"""The six built-in risks: what each asks, and the paths and code that set it off.

A trigger is something that the code does, such as a write or a lock, and not a word that it mentions.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from waypost.model.globs import Globs

ANY = ""
# A match begins where a word or one of these signs does, so no other place need be tried.
_START = r"""(?=[\w.@\[\#"'`=<-])(?:(?<!\w)|(?=\W))"""
_FAMILIES = {
    "python": ("Python",),
    "js": ("JavaScript", "TypeScript", "Vue", "Svelte"),
    "go": ("Go",),
    "jvm": ("Java", "Kotlin", "Scala", "Groovy"),
    "dotnet": ("C#", "F#", "Visual Basic"),
    "ruby": ("Ruby",),
    "php": ("PHP",),
    "rust": ("Rust",),
    "c": ("C", "C header", "C++", "Objective-C"),
    "swift": ("Swift",),
    "shell": ("Shell",),
    "sql": ("SQL",),
}
FAMILY_OF_LANGUAGE = {language: family for family, languages in _FAMILIES.items() for language in languages}


@dataclass(frozen=True, eq=False)
class BuiltInRisk:
    name: str
    summary: str
    questions: tuple[str, ...]
    paths: tuple[str, ...] = ()
    patterns: Mapping[str, str] = field(default_factory=dict)
    """Verbose regular expressions by language family."""
    _compiled: dict[str, re.Pattern[str]] = field(default_factory=dict, repr=False)

    @cached_property
    def globs(self) -> Globs:
        return Globs(self.paths, fold_case=True)

    def pattern(self, family: str) -> re.Pattern[str]:
        if family not in self._compiled:
            options = "|".join(self.patterns[each] for each in (ANY, family) if each in self.patterns) or "(?!)"
            self._compiled[family] = re.compile(f"{_START}(?:{options})", re.VERBOSE | re.MULTILINE)
        return self._compiled[family]


PERMISSION = BuiltInRisk(
    "permission",
    "Who may do what: authentication, authorisation and credentials",
    (
        "Is the check made on the server, on every route to this code?",
        "Is it made for this very object and tenant, and does it fail closed?",
        "Can a credential or a token reach a log, a URL or an error?",
    ),
    ("{authz,authorization,rbac,acl}/", "{auth,authn,authz,authentication,authorization,permissions,rbac,acl}.*"),
    {
        ANY: r"""
            (?:has|check|require|ensure|assert)_?(?:\w{0,12}_)?(?:[Pp]erms?|[Pp]ermissions?|[Rr]oles?|Authority)\??\(
          | (?:is_|[Ii]s)(?:[Ss]uper_?[Uu]ser|[Aa]dmin|[Ss]taff|[Aa]uthenticated|[Aa]uthori[sz]ed)\b
          | (?:[Aa]uthenticate|[Aa]uthori[sz]e)!?\(
          | (?:[Cc]heck|[Vv]erify|[Hh]ash|[Mm]ake)_?[Pp]assword\(
          | (?:bcrypt|argon2|jwt|JWT)(?:\.|::)(?i:sign|verify|[de][en]code|parse|new|create|hash|check|compare|gen)\w*\(
        """,
        "python": r"""
            @(?:\w+\.)?(?:login_required|permission_required|user_passes_test|staff_member_required|csrf_exempt|jwt_required)
          | permission_classes\b | raise\ PermissionDenied | =\ ?Security\( | Depends\(get_current_\w*user
          | os\.set(?:e?[ug]id)\(
        """,
        "js": r"@(?:UseGuards|Roles)\( | (?:requireAuth|getServerSession)\b | protectedProcedure\b",
        "go": r"(?:Set)?BasicAuth\w*\( | \.Enforce\(",
        "jvm": r"""
            @(?:PreAuthorize|PostAuthorize|Secured|RolesAllowed|PermitAll)\b | SecurityContextHolder\. | \.permitAll\(
        """,
        "dotnet": r"""
            \[(?:Authorize|AllowAnonymous)\b | \.(?:IsInRole|RequireAuthorization|AuthorizeAsync|SignInAsync)\(
        """,
        "ruby": r"""
            authenticate_\w+! | authorize!?\ [:@] | can\?[ (]+: | has_secure_password\b | skip_forgery_protection\b
        """,
        "php": r"(?:Gate|Auth|Hash)::(?!class)\w+\( | ->can(?:not)?\( | password_(?:hash|verify)\( | \#\[IsGranted",
        "c": r"set(?:e|re|res)?[ug]id\( | pam_authenticate\(",
        "sql": r"(?i:(?:grant|revoke)\s.{1,200}\b(?:to|from)\b | create\ policy\b)",
    },
)

DATA = BuiltInRisk(
    "data",
    "Writes to stored data: schemas, migrations and transactions",
    (
        "Is the write atomic, and safe to repeat?",
        "Do existing rows, and the version that is still deployed, survive it?",
        "Can it be undone, and does it lock or rewrite a large table?",
    ),
    ("migrations/", "**/db/{migrate,migration}/", "**/alembic/versions/", "schema.{prisma,sql}", "**/db/schema.rb"),
    {
        ANY: r"""
            INSERT\ INTO\b | DELETE\ FROM\b | UPDATE\ \S{1,80}\ SET\b | (?:ALTER|DROP|TRUNCATE|CREATE)\ TABLE\b
          | ["'`](?:insert\ into|delete\ from|update\ \S{1,80}\ set|(?:alter|drop|truncate)\ table)\s
          | (?:\.|->)(?:[Bb]egin_?[Tt]ransaction\w*|[Rr]ollback|(?:[Ii]nsert|[Uu]pdate|[Dd]elete)_?(?:[Oo]ne|[Mm]any))\(
          | (?:db|tx|txn|session|conn|connection|transaction)(?:\(\))?\.[Cc]ommit\(
        """,
        "python": r"""
            \.save\((?:\)|update_fields|using|force_|commit) | \.delete\(\) | transaction\.atomic\b
          | session\.(?:add|delete)\(
          | \.a?(?:bulk_create|bulk_update|get_or_create|update_or_create|select_for_update)\(
          | \.objects\.(?:filter\(.{0,200}\)\.)?(?:create|update)\(
        """,
        "js": r"""
            (?:prisma|db|tx|trx|\w*[Rr]epo(?:sitory)?)\.(?:\w+\.)?(?:create|insert|update|upsert|delete|save)\(
          | \.\$?transaction\( | await\ [\w.]+\.(?:save|destroy)\( | \.find\w+And(?:Update|Delete)\(
        """,
        "go": r"(?:db|DB|tx|conn|pool)\.(?:Exec\w*|Begin\w*|Create|Save|Updates?|Delete|Transaction|AutoMigrate)\(",
        "jvm": r"""
            @(?:Transactional|Modifying)\b | \.executeUpdate\( | (?:entityManager|em)\.(?:persist|merge|remove)\(
          | \w*(?:[Rr]epo(?:sitory)?|[Dd]ao)\.(?:save|delete|insert|update)\w*\(
        """,
        "dotnet": r"""
            \.(?:SaveChanges|ExecuteNonQuery|ExecuteUpdate|ExecuteDelete|ExecuteSqlRaw)(?:Async)?\(
          | new\ TransactionScope
        """,
        "ruby": r"""
            \.(?:save!?|destroy!?|update!|create!|(?:update|delete|destroy|insert|upsert)_all|update_columns?)(?![\w?])
          | transaction(?:\(.{0,80}\))?\ do\b
        """,
        "php": r"""
            ->(?:save|delete|forceDelete)\(\) | DB::(?:insert|update|delete|statement|transaction)\(
          | ->(?:persist|upsert)\(
        """,
        "rust": r"diesel::(?:insert_into|update|delete)\( | \.begin\(\)\.await",
        "c": r"sqlite3_exec\( | PQexec\w*\( | mysql_(?:real_)?query\(",
        "swift": r"\w*[Cc]ontext\.(?:save|delete)\(",
        "sql": r"(?i:insert\ into|delete\ from|update\ \S+\ set|(?:alter|drop|truncate|create)\ table)\b",
    },
)

ASYNC = BuiltInRisk(
    "async",
    "Work that runs concurrently or later: threads, locks, queues and background jobs",
    (
        "What happens if it runs twice, late, or out of order?",
        "Which state is shared, and is each lock released on every path?",
        "Who sees its failure, and what cancels it?",
    ),
    (),
    {
        "python": r"""
            (?:threading|multiprocessing)\.(?:Thread|Process|Pool|Timer|R?Lock|Semaphore|Condition)\( | Thread\(target
          | asyncio\.(?:gather|ensure_future|shield|TaskGroup|Lock|Semaphore|Queue)\( | \.create_task(?:_group)?\(
          | (?:Thread|Process)PoolExecutor\( | \.run_in_executor\( | with\ [\w.]*(?<![a-z])lock:
          | @(?:shared_task|\w+\.task|dramatiq\.actor)\b | \.(?:delay|apply_async)\( | background_tasks\.add_task\(
        """,
        "js": r"""
            new\ (?:Worker|SharedWorker|Queue|Mutex|CronJob)\( | Promise\.(?:race|any)\( | setInterval\( | Atomics\.
          | \w*[Qq]ueue\.(?:add|process)\( | @(?:Cron|Processor)\( | (?:producer\.send|\.sendToQueue)\(
        """,
        "go": r"""
            go\ (?:func\b|[\w.]+\() | sync\.(?:Mutex|RWMutex|WaitGroup|Cond)\b | \.R?Lock\(\) | make\(chan\b
          | errgroup\.
        """,
        "jvm": r"""
            synchronized\b | new\ (?:Thread|ReentrantLock|Semaphore)\( | Executors\.new | CompletableFuture\.\w+Async\(
          | @(?:Async|Scheduled|KafkaListener|RabbitListener|JmsListener)\b | \.compareAndSet\( | \.lock\(\)
          | (?:\w*[Ss]cope\.(?:launch|async)|\.withLock)\ ?[({]
        """,
        "dotnet": r"""
            lock\ ?\( | Task\.(?:Run|WhenAny|Factory\.StartNew)\( | new\ (?:Thread|SemaphoreSlim|Mutex)\(
          | Interlocked\.
          | Parallel\.For | BackgroundJob\.
        """,
        "ruby": r"""
            (?:Thread|Mutex|Monitor|Ractor)\.new\b | \.synchronize\b | \.(?:perform_(?:later|async|in)|deliver_later)\b
          | <\ (?:ApplicationJob|ActiveJob::Base) | include\ Sidekiq::
        """,
        "php": r"""
            implements\ .{0,80}ShouldQueue\b | (?:Queue::(?:push|later)|Bus::\w+|\w+Job::dispatch|pcntl_fork|flock)\(
        """,
        "rust": r"(?:thread|tokio|task)::spawn\w*\( | (?:Mutex|RwLock)::new\( | \.lock\(\) | mpsc:: | select!",
        "c": r"""
            pthread_(?:create|mutex_lock|cond_wait)\( | =\ fork\(\)
          | std::(?:j?thread|async|lock_guard|unique_lock|scoped_lock)\b
          | \.compare_exchange_ | MutexLock\s
        """,
        "swift": r"DispatchQueue[.(] | Task(?:\.detached)?\ \{ | NSLock\( | with(?:Throwing)?TaskGroup\(",
    },
)

CACHE = BuiltInRisk(
    "cache",
    "Copies that can go stale: caches, their keys and their invalidation",
    (
        "Does the key hold everything that the value depends on, the user and tenant included?",
        "Which write invalidates it, and what is served until then?",
        "What happens on a cold or failed cache?",
    ),
    (),
    {
        ANY: r"""
            \w*(?:[Cc]ache|[Rr]edis|[Mm]emcached?)(?:_?[Cc]lient)?(?:\.|->|::)
                (?:[Ss]et(?:ex|nx|Ex|NX|_many|String)?|[Pp]ut|[Dd]el(?:ete(?:_many)?)?|[Ee]vict|[Ii]nvalidate\w*|[Ee]xpire
                  |[Ff]orget|remember\w*|get_or_set|GetOrCreate|fetch|write|[Cc]lear|[Ff]lush\w*|Remove)(?:Async)?\(
          | (?:[Ii]nvalidate|[Cc]lear|[Pp]urge|[Ff]lush)_?(?:[a-z]{1,20}_)?[Cc]aches?\( | ["']Cache-Control["']
        """,
        "python": r"""
            @(?:\w+\.)?(?:lru_cache|cache|cached|memoize|cache_page|cache_control|never_cache)\b | \.cache_clear\(
        """,
        "js": r"""
            (?:revalidate(?:Path|Tag)|unstable_cache|caches\.open|\.invalidateQueries|new\ LRUCache)\(
          | ["']use\ cache["']
        """,
        "jvm": r"@(?:Cacheable|CacheEvict|CachePut)\b | (?:Caffeine|CacheBuilder)\.newBuilder\(",
        "dotnet": r"\[(?:ResponseCache|OutputCache)\b",
        "ruby": r"Rails\.cache\. | (?:fresh_when|stale\?)[ (] | expires_in[ (]\d",
        "rust": r"\#\[cached\b | LruCache::new\(",
    },
)

PROVIDER = BuiltInRisk(
    "provider",
    "Calls to outside services: HTTP clients, vendors' SDKs and mail",
    (
        "Is there a time-out, and what does the user see when it trips?",
        "Is a retry safe, or can it charge or send twice?",
        "Which of the provider's limits, versions and error replies does this rely on?",
    ),
    (),
    {
        ANY: r"""
            (?:[Ss]tripe|[Tt]wilio|[Ss]end[Gg]rid|[Bb]raintree|[Pp]ay[Pp]al|openai|anthropic)(?:\.|::)(?:[\w.:]{1,60})\(
          | (?:OpenAI|Anthropic|StripeClient|S3Client)\(
        """,
        "python": r"""
            (?:requests|httpx)\.(?:get|post|put|patch|delete|request|Session|Client|AsyncClient)\( | ClientSession\(
          | urlopen\( | boto3\.(?:client|resource|Session)\( | smtplib\.SMTP | send_mail\( | grpc\.\w*channel\(
        """,
        "js": r"""
            (?:await|return|=)\ fetch\( | (?<!\.)fetch\(["'`]
          | (?:axios|got|ky)(?:\.(?:get|post|put|patch|delete|request|create))?\(
          | https?\.(?:request|get)\( | new\ (?:XMLHttpRequest|WebSocket|Stripe)\( | \.sendMail\(
        """,
        "go": r"""
            http\.(?:Get|Post|PostForm|NewRequest\w*)\( | \w*[Cc]lient\.Do\( | grpc\.(?:Dial\w*|NewClient)\(
          | smtp\.SendMail\(
        """,
        "jvm": r"""
            (?:restTemplate|webClient|restClient)\.\w+\( | \w*[Hh]ttpClient\.(?:send\w*|execute|newCall|new\w+)\(
          | \.openConnection\( | @FeignClient\b
        """,
        "dotnet": r"new\ (?:HttpClient|SmtpClient|RestClient)\( | \w*[Cc]lient\.(?:Get|Post|Put|Delete|Send)\w*Async\b",
        "ruby": r"(?:Net::HTTP|Net::SMTP|Faraday|HTTParty|RestClient)(?:\.|::)\w | Aws::\w+::(?:Client|Resource)\.new",
        "php": r"Http::(?!fake)\w+\( | curl_exec\( | new\ \\?GuzzleHttp | Mail::(?:to|send)\(",
        "rust": r"reqwest::(?:get|Client|blocking) | ureq::\w+\(",
        "c": r"curl_easy_perform\(",
        "swift": r"URLSession[.(] | AF\.request\(",
    },
)

RELEASE = BuiltInRisk(
    "release",
    "What ships and how: pipelines, packaging, deployment and feature flags",
    (
        "Who depends on the present behaviour, and do they get a version or a notice?",
        "In what order must it be rolled out, and how is it rolled back?",
        "Which secrets and rights does the pipeline hold?",
    ),
    (
        "**/.github/workflows/",
        "{.gitlab-ci.yml,.circleci/,Jenkinsfile,azure-pipelines.yml,.goreleaser.*,.releaserc*}",
        "{Dockerfile,Dockerfile.*,*.Dockerfile,Containerfile,Procfile,fly.toml,vercel.json,serverless.y*ml}",
        "{*.tf,*.tfvars,Chart.yaml,kustomization.y*ml}",
        "**/{k8s,kubernetes,helm,deploy,deployment}/**/*.{yaml,yml,json,sh}",
        "{release,deploy,publish}.{sh,ps1}",
        "/{pyproject.toml,setup.py,package.json,Cargo.toml,go.mod,pom.xml,composer.json,*.gemspec}",
    ),
    {
        ANY: r"""
            (?:is_?[Ff]eature_?[Ee]nabled|IsFeatureEnabled|useFeatureFlag\w*|flag_is_active|\.[Bb]oolVariation|Flipper\.enabled\?)\(
        """,
        "python": r"^__version__\ =\ [\"']\d+\.\d",
        "shell": r"""
            (?:npm\ publish|cargo\ publish|twine\ upload|docker\ push|gem\ push|kubectl\ apply|terraform\ apply)\b
        """,
    },
)

BUILT_IN = {risk.name: risk for risk in (PERMISSION, DATA, ASYNC, CACHE, PROVIDER, RELEASE)}
