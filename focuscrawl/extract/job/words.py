"""The wording of job pages, and of the pages that look like them. Patterns take lower case."""

import re

from focuscrawl.extract.job.labels import key, phrases


def any_of(words: str, before: str = "", after: str = "") -> re.Pattern[str]:
    """A pattern from alternatives that may be spread over lines."""
    return re.compile(before + "(?:" + re.sub(r"\n\s*", "", words) + ")" + after)


_SECTIONS = {
    "summary": """job description|position description|role description|job summary|job purpose|
        position summary|role summary|job overview|position overview|role overview|about the role|
        about the job|about this role|about this job|about the position|about this position|
        the role|the position|the job|the opportunity|your role|purpose of the role|job brief|
        full job description|summary of position|职位描述|岗位描述|职位信息|职位详情|职位介绍|
        工作描述|岗位介绍|岗位说明|招聘岗位|職務說明|仕事内容|stellenbeschreibung|
        description du poste|descriptif du poste|le poste|description de l'offre|
        descripción del puesto|descripción de la oferta|descrição da vaga|descrizione del lavoro|
        functieomschrijving|functiebeschrijving|vacatureomschrijving|over de functie|de functie|
        opis stanowiska|popis pozice|pracovní nabídka|informácie o pracovnom mieste|om tjänsten|
        om rollen|om jobbet|om stillingen|описание вакансии|iş tanımı""",
    "duties": """responsibilities|duties|accountabilities|tasks|your tasks|your mission|your impact|
        what you'll do|what you will do|what you'll be doing|what you will be doing|you will|
        essential functions|essential job functions|in this role you will|day to day|岗位职责|
        工作职责|职位职责|主要职责|职责描述|工作内容|职责|工作內容|業務内容|담당업무|주요업무|
        aufgaben|ihre aufgaben|deine aufgaben|aufgabengebiet|ihr aufgabengebiet|das erwartet sie|
        das erwartet dich|missions|vos missions|tes missions|responsabilités|funciones|
        responsabilidades|atribuições|atividades|responsabilità|mansioni|wat ga je doen|taken|
        dit ga je doen|werkzaamheden|obowiązki|zakres obowiązków|twój zakres obowiązków|
        náplň práce|co tě u nás čeká|co vás čeká|arbetsuppgifter|dina arbetsuppgifter|
        arbeidsoppgaver|arbejdsopgaver|dine opgaver|työtehtävät|feladatok|responsabilități|
        обязанности|задачи""",
    "needs": """requirements|qualifications|about you|who you are|your profile|what you bring|
        what you'll bring|what you'll need|what you need|what we're looking for|you have|
        what we are looking for|who we're looking for|person specification|skills and experience|
        required skills|skills required|must have|nice to have|the ideal candidate|your skills|
        selection criteria|essential criteria|your background|任职要求|任职资格|岗位要求|职位要求|
        工作要求|任职条件|招聘条件|应聘条件|报名条件|招聘要求|应聘要求|基本条件|技能要求|加分项|
        條件要求|応募資格|자격요건|anforderungen|ihr profil|dein profil|qualifikationen|
        anforderungsprofil|das bringen sie mit|das bringst du mit|voraussetzungen|profil|
        profil recherché|votre profil|ton profil|compétences requises|requisitos|perfil|
        requisitos mínimos|requisiti|profilo|functie eisen|wie ben jij|wat vragen wij|wij vragen|
        jouw profiel|wat breng je mee|wat neem je mee|wymagania|nasze wymagania|oczekujemy|
        požadujeme|požadavky|jak si tě představujeme|požiadavky na zamestnanca|kvalifikationer|
        kvalifikasjoner|vem är du|din profil|edellytämme|elvárások|cerințe|требования|
        aranan nitelikler|genel nitelikler""",
    "offer": """benefits|perks|perks and benefits|what we offer|we offer|our offer|why join us|
        what's in it for you|compensation and benefits|福利待遇|薪资福利|薪酬福利|薪酬待遇|职位诱惑|
        职位福利|待遇|福利|福利厚生|wir bieten|wir bieten ihnen|was wir bieten|unser angebot|
        avantages|nous offrons|ofrecemos|se ofrece|beneficios|benefícios|offriamo|wij bieden|
        wat bieden wij|arbeidsvoorwaarden|oferujemy|nabízíme|ponúkame|vi erbjuder|vi tilbyder|
        vi tilbyr|tarjoamme|amit kínálunk|условия|мы предлагаем""",
    "apply": """how to apply|to apply|application process|application instructions|
        application procedure|应聘方式|报名方式|申请方式|简历投递|应聘材料|pour postuler""",
}
SECTIONS = {phrase: kind for kind, text in _SECTIONS.items() for phrase in phrases(text)}
_NUMBERING = re.compile(r"^(?:\d{1,2}|[一二三四五六七八九十])")
_SECTION_WORD = re.compile(
    r"(?P<duties>responsibilit|duties|职责|aufgaben|náplňpráce)"
    r"|(?P<needs>(?<!system)(?<!entry)(?<!admission)requirements|qualifications|任职)"
)


def section_of(text: str) -> str | None:
    """The kind of section that a line opens, alone or as in "Duties: ..."."""
    head = text[:70].replace("：", ":").replace("】", ":").partition(":")[0]
    if len(head) > 55:
        return None
    phrase = _NUMBERING.sub("", key(head))
    if kind := SECTIONS.get(phrase):
        return kind
    brief = head.count(" ") < 5 if head.isascii() else len(head) < 11 or 0 < head.count(" ") < 5
    word = _SECTION_WORD.search(phrase) if brief and not head.endswith(".") else None
    return word.lastgroup if word else None


# Headings that are never a job's title or its employer.
GENERIC = phrases(
    """careers|career|jobs|job|job details|job detail|job information|job posting|job offer|
    job opening|job openings|job search|job opportunities|job opportunity|career opportunities|
    career opportunity|current openings|current vacancies|open positions|open roles|vacancies|
    vacancy|vacancy details|position details|position information|posting details|opportunities|
    employment|employment opportunities|recruitment|join us|join our team|work with us|work for us|
    we're hiring|we are hiring|home|welcome|about|about us|about the company|overview|description|
    summary|details|search|search jobs|search results|view job|apply|apply now|apply for this job|
    apply online|login|log in|sign in|sign up|register|contact|contact us|menu|news|blog|back|share|
    print|save|error|logo|new|featured|company profile|view company|view all jobs|all jobs|more|
    confidential|career site|career portal|career center|招聘|招聘信息|人才招聘|社会招聘|校园招聘|
    加入我们|招贤纳士|诚聘英才|人力资源|人才引进|招聘职位|招聘详情|招聘公告|通知公告|首页|关于我们|
    联系我们|联系方式|公司介绍|公司简介|公司信息|公司基本信息|登录|注册|招聘中|採用情報|karriere|
    stellenangebote|stellenangebot|stellenanzeige|stellenausschreibung|offene stellen|über uns|
    startseite|carrières|carrière|offres d'emploi|offre d'emploi|détail de l'offre|nous rejoindre|
    recrutement|l'entreprise|accueil|empleo|ofertas de empleo|trabaja con nosotros|vagas|
    lavora con noi|vacatures|vacature|over ons|kariera|oferty pracy|praca|kariéra|nabídky práce|
    práca|lediga jobb|ledige stillinger|вакансии"""
)

_WHOLE_ROLES = """engineer|developer|programmer|manager|director|analyst|designer|architect|
    specialist|consultant|assistant|associate|officer|coordinator|administrator|technician|
    scientist|researcher|lead|leader|head of|chief|vp|president|executive|representative|agent|
    advis[eo]r|accountant|auditor|controller|clerk|secretary|receptionist|nurse|rn|physician|
    therapist|pharmacist|dentist|surgeon|teacher|tutor|lecturer|professor|instructor|fellow|
    postdoc|postdoctoral|phd|intern|internship|trainee|apprentice|driver|operator|operative|worker|
    mechanic|electrician|plumber|welder|carpenter|chef|cook|server|barista|bartender|cashier|
    attendant|cleaner|custodian|janitor|guard|supervisor|foreman|planner|buyer|recruiter|writer|
    copywriter|editor|producer|artist|counsel|counsell?or|attorney|lawyer|solicitor|paralegal|
    librarian|inspector|tester|owner|partner|strategist|aide|carer|caregiver|coach|trainer|handler|
    estimator|surveyor|practitioner|generalist|expert|devops|sre|cto|cfo|headteacher|principal|
    ingénieure?|développeu(?:r|se)|responsable|chargée?|technicien(?:ne)?|stagiaire|alternance|
    directeur|directrice|comptable|commerciale?|conseill[eè]re?|assistante|gestionnaire|
    ingenier[oa]|desarrollador|t[eé]cnic[oa]|analista|gerente|auxiliar|desenvolvedor|engenheir[oa]|
    vendedor|sviluppatore|ingegnere|impiegat[oa]|addett[oa]|programista|specjalista|inżynier|
    kierownik|vývojář|programátor|specialista|špecialista|manažer|manažér|účetní|asistent(?:ka)?|
    pracovník|operátor|adviseur|chauffeur|разработчик|менеджер|инженер|специалист|аналитик"""
_ROLE_PARTS = """entwickler|ingenieur|mitarbeiter|leiter|berater|referent|techniker|bearbeiter|
    kauffrau|kaufmann|fachkraft|praktikant|werkstudent|medewerk|ontwikkelaar|monteur|utvecklare|
    ingenjör|udvikler|utvikler|medarbe[ij]der|konsulent|rådgiver|工程师|工程師|经理|經理|主管|总监|
    专员|專員|助理|顾问|设计师|分析师|架构师|实习生|教师|老师|会计|出纳|文员|销售|客服|司机|运营|
    开发|测试|编辑|专家|研究员|博士后|负责人|技术员|程序员|业务员|操作工|普工|技工|店长|店员|前台|
    秘书|护士|医师|医生|管培生|策划|主任|厨师|保安|服务员|管理员|エンジニア|スタッフ|개발자"""
ROLE = re.compile(
    any_of(_WHOLE_ROLES, r"\b", r"\b").pattern
    + "|"
    + any_of(_ROLE_PARTS).pattern
    + r"|\b[mwfhdvx] ?/ ?[mwfhdvxž]\b|[员师岗]$"
)
NOT_A_TITLE = any_of(
    r"""^(?:how (?:to|i|we) |why |what |top \d|\d+ (?:best|top|tips|ways|things|reasons)|meet |
    a day in |interview with |about |welcome |thank|sorry|oops|search |browse |life at |
    (?:careers?|jobs|working|work|karriere) (?:at|with|in|bei) )|[?？]$|\b(?:jobs|vacancies|
    openings|vacatures|stellenangebote|offres d.emploi|salaries|interview questions|template|
    career (?:guide|path|advice)|cover letter|resume examples?)\b|\bnot found\b|^40[34]\b|
    \baccess denied\b|如何|怎么|面试题|范文|模板|是做什么|招聘信息$|招聘网|职位列表|不存在|公示$"""
)
APPLY = any_of(
    r"""\bapply\b|submit (?:your |an? )?(?:application|resume|cv)|i.m interested|bewerb|postul|
    candidat[eau]|sollicit|aplik|inscr[ií]b|ansök|ansøg|\bsøk\b|odpovědět|reagova|poslať životopis|
    jelentkez|откликн|başvur|申请|应聘|投递|投个简历|立即沟通|聊一聊|應徵|応募|지원하기"""
)
# Turns of phrase from the body of an advert.
PITCH = any_of(
    r"""(?:are|re|is) (?:currently |now )?(?:looking for|seeking|hiring|recruiting)|we seek|
    (?:successful|ideal) (?:candidate|applicant)|years.{0,25}experience|you(?:.ll| will) (?:be|work|
    have|join)|equal opportunity|applications? (?:are|is) invited|invites applications|cover letter|
    (?:your|a) (?:cv|resume|résumé)|responsible for|ability to|experience (?:with|in)|degree in|
    (?:full|part).time|join (?:our|a|the) |closing date|to appoint|wir suchen|suchen wir|
    ihre bewerbung|deine bewerbung|berufserfahrung|kenntnisse|abgeschlossene|nous recherchons|
    recherche une? |recrute|vous serez|expérience|\bcdi\b|buscamos|se busca|experiencia|experiência|
    cerchiamo|esperienza|zoeken wi?j|op zoek naar|ervaring|sollicit|poszukujemy|doświadczeni|
    hledáme|hľadáme|zkušenost|skúsenost|znalos[tť]|vi söker|vi sø[gk]er|erfarenhet|erfaring|haemme|
    мы ищем|опыт работы|以上学历|工作经验|相关经验|优先|负责|熟悉|五险一金|简历|
    招聘|应聘|経験|경력"""
)
OTHER_JOBS = any_of(
    r"""(?:similar|related|recommended|suggested|other|more|latest|recent|featured|popular)[ ]
    (?:\w+ ){0,2}(?:jobs?|vacanc|position|role|opening|opportunit|offers|searches|articles|posts)|
    people also (?:viewed|searched)|you (?:may|might) (?:also )?(?:like|be interested)|
    jobs you (?:may|might)|(?:ähnliche|weitere) (?:jobs|stellen)|offres similaires|autres offres|
    (?:ofertas|vagas|empleos) (?:similares|relacionad|semelhantes)|(?:offerte|annunci) simili|
    (?:vergelijkbare|gerelateerde|andere|soortgelijke) vacatures|
    podobn[eé] (?:oferty|nabídky|ponuky)|
    liknande jobb|похожие вакансии|
    (?:相似|相关|推荐|热门|热招|其他|其它|最新|类似)(?:职位|岗位|招聘)|
    职位推荐|猜你喜欢|看过.{0,8}还|.{0,5}可能感兴趣|该公司.{0,4}职位""",
    r"\W{0,3}",
)
CLOSED = any_of(
    r"""no longer (?:available|active|open|accepting|exists|online)|has (?:now )?(?:expired|closed)|
    (?:has been|was|is) (?:filled|closed|removed|expired)|(?:job|page|position) (?:was )?not found|
    nicht mehr (?:verfügbar|aktiv|online)|n.est plus (?:disponible|en ligne)|ya no está disponible|
    niet meer (?:beschikbaar|actief)|已关闭|已下线|已过期|已失效|已结束|已暂停|停止招聘|不存在"""
)
SHOP = any_of(
    """add to (?:cart|basket|bag)|buy now|in stock|enroll? now|in den warenkorb|ajouter au panier|
    加入购物车|立即购买"""
)
# Only a site that carries many employers' jobs speaks to employers.
BOARD = any_of(
    r"""post (?:a |your |new )?(?:job|vacanc)|^(?:for )?(?:employers|recruiters)\b|advertis|
    ^(?:browse |top )?companies$|für arbeitgeber|anzeige schalten|recruteurs?$|publier une|
    devenir client|publicar (?:oferta|empleo|vaga)|werkgevers|vacature plaatsen|pro firmy|pre firmy|
    dla firm|dodaj ogłoszenie|работодател|我要招|发布职位|企业(?:登录|版|入口|注册|服务)|找工作"""
)
JOBBY = any_of(
    r"""job|career|vacan[ct]|recruit|hiring|stellen|karriere|emploi|carri[eè]re|empleo|vaga|lavoro|
    praca|prace|kariera|position|opening|requisition|zhaopin|招聘|人才|直聘|求人|求职|就业"""
)
LEGAL_FORM = any_of(
    r"""\b(?:inc|llc|llp|ltd|limited|plc|corp|corporation|gmbh|ag|kg|se|e\.v|b\.?v|n\.v|s\.a|sas|
    sarl|s\.l|s\.?r\.?l|s\.p\.a|s\. ?r\. ?o|a\. ?s|z o\. ?o|ab|a/s|aps|oy|kft|ltda|
    university|college|school|academy|hospital|council)\.?$|
    ^(?:university of |ооо|ао|株式会社)|
    (?:公司|集团|研究院|研究所|大学|学院|医院|银行|事务所|株式会社)$"""
)
WORK_TIME = any_of(
    r"""full.?time|part.?time|permanent|contract(?:or)?|temporary|fixed.term|internship|freelance|
    casual|seasonal|vollzeit|teilzeit|festanstellung|cdi|cdd|temps (?:plein|partiel)|
    tiempo completo|tempo pieno|voltijd|deeltijd|heltid|deltid|全职|兼职|实习|全職|正社員""",
    after=r"(?!\w)",
)
REMOTE = any_of(
    r"""(?:fully |100% )?remote|hybrid|on.?site|work from home|télétravail (?:total|complet)|
    远程(?:办公|工作)?""",
    after=r"(?!\w)",
)
PAY_WORD = any_of(
    r"""salary|\bpay (?:range|rate|band|for|is|of|scale)|base pay|rate of pay|compensation|\bwage|
    hourly rate|remuneration|stipend of|gehalt|vergütung|salaire|rémunération|sal[aá]ri[os]|sueldo|
    retribuzione|wynagrodzenie|\bmzd[ay]|\bplat\b|зарплата|月薪|年薪|薪资|薪酬|工资"""
)
