"""The words by which pages speak of jobs. Patterns take lower-case text of bounded length."""

import re


def _any(words: str = "", parts: str = "") -> re.Pattern[str]:
    """Matches one of `words` standing alone, or one of `parts` anywhere. `~` stands for a gap."""
    choices = [f"(?<![a-zà-ž])(?:{'|'.join(words.split())})(?![a-zà-ž])"] if words else []
    return re.compile("|".join(choices + parts.split()).replace("~", r"[\s_-]?"))


# In a URL, a class or a JSON key.
JOB_NAME = _any(
    """positions? openings? postings? roles? opportunit(?:y|ies) offres? offers? ofertas? oferty?
    offert[ae] vagas? prac[aey] pozice ponuka nabidk[ay] stellen? stilling(?:er)? reqs? jd zp gw
    hiring employment empleos? trabajos? lavoro empregos? annonces? ilan allas rabota interns?
    (?:position|posting|opening|opportunity|role|req|offre|offer)(?:id|no|detail|info|list)s?""",
    """job vacanc vacatur vacante vakan requisition stellenan stellenaus emploi zhiwei zhaopin
    gangwei recruit internship lediga tyopaik kyujin 职位 招聘 求人""",
)
CAREERS_NAME = _any(
    "hr join talents? rczp rczl campus xiaozhao shezhao saiyo",
    """career karrier carrier[ea] karier recrut join~us work~(?:with|for|at) werken~bij
    rejoindre rejoignez trabaj trabalhe lavora""",
)
# A part of a site that holds something else.
OTHER_NAME = _any(
    """compan(?:y|ies) employers? firm(?:a|en|y)? entreprises? empresas? unternehmen bedrijven
    arbeitgeber organi[sz]ations? gongsi qiye corp cmp recruiters?
    blogs? news articles? press stor(?:y|ies) events? insights? advice guides? ratgeber magazine?
    actualites zixun xinwen podcasts? videos? webinars? courses? forums? topics? wiki
    docs? documentation manual help faq support products? shop store pricing
    teams? people authors? users? members? profiles? resumes? jianli
    categor(?:y|ies|ie) kategorien? tags? departments? locations? cit(?:y|ies) skills?
    salar(?:y|ies) gehalt reviews? benefits"""
)
OTHER_KEY = re.compile(r"(?:^|_)(?:company|employer|corp|org|com|co|cat|category|dept)_?id$")
# A link that acts, or that no visitor reads for jobs.
ACTION_NAME = _any(
    """log~(?:in|on|out|off) sign~(?:in|on|up|out) register registration password account auth
    oauth sso passport share sharer (?:un)?subscribe (?:job~)?alerts? save(?:d|job)? bookmarks?
    favou?rites? watchlist cart checkout print privacy terms cookies? legal imprint impressum
    datenschutz admin rss feed cdn-cgi"""
)
ACTION_LABEL = re.compile(
    r"(?:log ?(?:in|out)|sign ?(?:in|up|out)|register|share|tweet|save|print|subscribe|privacy"
    r"|cookies?|terms|post (?:a )?jobs?|anmelden|teilen|merken|partager|connexion)"
    r"(?: (?:this|job|now|on|via|to|policy|of|and)\b.{0,20})?$"
    r"|.{0,4}(?:登录|注册|分享|收藏|打印|举报|发布职位).{0,4}$"
)
LANGUAGE = re.compile(
    r"(?:english|deutsch|français|español|italiano|nederlands|polski|português|русский|čeština"
    r"|svenska|dansk|日本語|한국어|(?:简体|繁體|繁体)?中文版?|英文版?|en|de|fr|es|nl|zh|cn)$"
)
FILE = re.compile(
    r"\.(?:jpe?g|png|gif|svg|webp|ico|css|js|pdf|docx?|xlsx?|pptx?|zip|rar|gz|7z|exe|dmg|apk"
    r"|mp[34]|mov|avi|woff2?|ics|rss|atom)$"
)

# In a link's text or a page's title.
CAREERS = _any(
    """jobs careers? vacanc(?:y|ies) openings positions open~roles opportunities hiring
    join~(?:us|(?:our|the)~team) work~(?:with|for|at|here) employment recruitment internships
    job~(?:search|board|listings?|offers?) karriere stellen carri[eè]res? emplois? offres
    recrutement rejoindre rejoignez vacatures? werken~bij empleos? trabaj[ao]s? ofertas vacantes
    vagas empregos? carreiras? trabalhe lavoro lavora carriere posizioni prac[aey] práce kari[eé]ra
    volná~místa pozice jobb stillinger karriär työpaikat állás(?:ok)? ilanları lowongan""",
    """stellenan stellenmarkt stellenbörse jobbörse jobsuche jobangebot 招聘 职位 岗位 加入我们 招贤
    纳士 诚聘 英才 人才 校招 社招 工作机会 職缺 職位 徵才 採用 求人 채용 ваканси карьер работа""",
)
ROLE = _any(
    r"""engineer developer manager analyst designer director specialist assistant associate
    coordinator consultant officer technician administrator architect scientist representative
    executive supervisor nurse teacher driver operator accountant programmer researcher intern
    lead head~of senior junior sr jr vp trainee apprentice clerk advis[eo]r agent recruiter counsel
    attorney therapist physician pharmacist professor lecturer instructor postdoc(?:toral)? fellow
    writer editor producer planner buyer controller auditor inspector mechanic electrician welder
    chef cook cashier cleaner worker handler receptionist secretary barista tester strategist
    owner sre rn tech aide tutor attendant co-op werkstudent(?:in)? praktik(?:um|ant) ausbildung
    ingénieure? développeu(?:r|se) dev chargée? responsable technicien(?:ne)? stagiaire alternance
    ingenier[oa] desarrollador(?:a)? analista t[eé]cnic[oa] gerente auxiliar vendedor desenvolvedor
    engenheiro assistente? addett[oa] impiegat[oa] sviluppatore specjalista inżynier kierownik
    programista specialista technik vývojář manažer asistent(?:ka)? operátor řidič pracovn[ií]k
    [mwfhdx]\s?/\s?[mwfhdvx] all~genders""",
    """entwickler ingenieur mitarbeiter leiter berater techniker fachkraft kaufmann referent
    sachbearbeiter medewerker monteur adviseur ontwikkelaar utvecklare ingenjör
    工程师 经理 专员 主管
    总监 助理 顾问 实习生 设计师 分析师 架构师 专家 教师 老师 会计 出纳 文员 客服 司机 技术员 研究员
    程序员 业务员 操作工 普工 技工 店长 店员 护士 医师 编辑 代表 管培生 负责人 开发 运营 策划 销售
    招聘公告 招聘启事 招聘简章 工程師 經理 專員 エンジニア 담당자 개발자 менеджер инженер специалист
    разработчик""",
)
NOTICE = _any(parts="招聘公告 招聘启事 招聘简章 诚聘")  # a job advert, also among news
# Pay, terms and demands, as a list's row states them.
FACT = _any(
    r"""(?:full|part)~time permanent contract temporary freelance remote hybrid on-site vollzeit
    teilzeit festanstellung homeoffice cdi cdd posted salary per~(?:hour|year|annum|month)
    closing~date úvazek etat jornada""",
    r"""[$€£¥₹]\s?\d \d\s?(?:€|kč|zł|eur|usd|chf|pln|元|万|千) \dk?\s?[-–]\s?\d{1,3}k 全职 兼职 面议
    本科 大专 硕士 经验 学历 若干 应届""",
)
COMPANY_LABEL = re.compile(
    r"(?:公司|集团|银行|事务所|研究院|\b(?:inc|ltd|llc|gmbh|ag|plc|corp|limited|group|kg|sas|sarl"
    r"|b\.v|s\.a|s\.r\.o|a\.s|z o\.o))[.)）…]{0,3}$"
)
# The name of a set of jobs, not of one.
FACET_LABEL = re.compile(
    r"\bjobs\b|\bvacatures\b|\bvacancies\b|\b(?:positions|openings|roles|offres|stellen)\b"
    r"|stellenangebote|^(?:emplois?|praca|práce|empleos?|trabajo|lavoro|vagas) "
    r"|[(（\[]\s?\d{1,3}(?:[,. ]\d{3})?\s?[)）\]]$|^.{0,12}(?:招聘|招聘网|招聘信息|人才网|类)$"
    r"|^(?:engineering|sales|marketing|design|product|finance|operations|legal|support|people"
    r"|human resources|hr|it|research|technology|data|技术|产品|设计|市场|职能)$"
)
# A link text that says nothing, so the row's heading names the job.
BARE_LABEL = re.compile(
    r"\W*$|(?:apply|view|read|learn|more|details?|see|show|open|mehr|zur|zum|jetzt|ansehen|voir"
    r"|postuler|en savoir|bekijk|lees|ver|查看|详情|详细|申请|立即|了解|投递|职位详情).{0,16}$"
)
APPLY_LABEL = _any("apply postuler reagovat", "bewerben sollicit 申请 投递 应聘")
ALL_LABEL = _any("all more browse search alle weitere toutes tous todas", "更多 全部 所有")
ABOUT = _any("about company team unternehmen über~uns propos over~ons", "关于 about")

NEXT_LABEL = re.compile(
    r"\W{0,3}(?:(?:go to |view )?(?:the )?next(?: page| \d+| results| jobs)?(?: of results)?"
    r"|older(?: \w+)?|(?:load|show) more(?: \w+)?|more (?:jobs|results)"
    r"|weiter|vor|nächste(?: seite)?"
    r"|(?:page )?suivante?|(?:página )?siguiente|próxim[ao]|seguinte|successiv[ao]|avanti"
    r"|volgende(?: pagina)?|další(?: str\w+)?|ďalšia|następna(?: strona)?|dalej|nästa|næste|neste"
    r"|seuraava|далее|следующая|下一?[页頁]|后一?页|加载更多|次へ|次のページ|다음)\W{0,3}$"
)
NEXT_ARROW = re.compile(r"(?:>{1,2}|[›»→❯▶＞])$")
