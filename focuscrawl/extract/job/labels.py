"""The labels that job pages put before a value, in many languages."""

import re

# Within a field, an earlier group is trusted more. A name that starts with _ is no field: it marks
# the end of the value before it, and `_job` is evidence that the page is a job.
_LABELS = {
    "title": (
        """job title|position title|posting title|vacancy title|post title|role title|job name|
        working title|position name|title of post|name of post|name of the post|official title|
        requisition title|职位名称|岗位名称|招聘职位|招聘岗位|職位名稱|職務名稱|stellentitel|
        stellenbezeichnung|intitulé du poste|intitulé de l'offre|titre du poste|título del puesto|
        nombre del puesto|functietitel|název pozice|názov pozície|nazwa stanowiska|募集職種""",
        """position|title|role|vacancy|post|designation|职位|岗位|poste|puesto|cargo|vaga|functie|
        stanowisko|pozice|pozícia|stilling|posizione|должность|вакансия|職種""",
    ),
    "company": (
        """company|company name|employer|employer name|hiring company|hiring organization|
        hiring organisation|organization name|organisation name|公司|公司名称|企业名称|单位名称|
        招聘单位|用人单位|招聘企业|所属公司|公司名稱|会社名|企業名|회사명|unternehmen|firma|
        arbeitgeber|entreprise|société|employeur|empresa|azienda|bedrijf|bedrijfsnaam|werkgever|
        pracodawca|společnost|spoločnosť|zaměstnavatel|zamestnávateľ|företag|arbetsgivare|
        virksomhed|arbeidsgiver|työnantaja|cég neve|companie|angajator|компания|работодатель|
        şirket""",
        """organization|organisation|institution|agency|hiring agency|school name|recruiter|
        advertiser|school|hospital|employing department|hiring entity|organisatie|zadavatel|
        organisme|établissement|behörde|单位""",
    ),
    "location": (
        """location|locations|job location|job locations|work location|work locations|
        primary location|office location|position location|location city|city|job city|town|
        city state|town city|city town|place of work|duty station|based in|based at|location on|
        posting location|vacancy location|工作地点|工作城市|工作地区|工作地|工作区域|地点|城市|
        工作地點|上班地點|勤務地|근무지|근무지역|standort|standorte|arbeitsort|einsatzort|
        dienstort|ort|lieu|lieu de travail|localisation|localisation du poste|ville|ubicación|
        localidad|lugar de trabajo|ciudad|población|localização|local de trabalho|cidade|
        sede di lavoro|luogo di lavoro|località|locatie|standplaats|werklocatie|plaats|
        lokalizacja|miejsce pracy|místo výkonu práce|místo pracoviště|lokalita|miesto práce|
        miesto výkonu práce|arbetsort|placering|arbejdssted|arbeidssted|sted|sijainti|
        munkavégzés helye|locație|oraș|город|место работы|местоположение|lokasyon|konum""",
        """location name|work address|job address|workplace|work site|place|campus|office|region|
        工作地址|上班地址|上班地点|办公地点|所在地区|地区|regio|région|sede|luogo|lugar|local|
        provincia|plats|pracoviště|регион""",
        "state|location state|province|county|country|国家|pays|país|land",
    ),
    "salary": (
        """salary|salary range|pay|pay range|pay rate|rate of pay|base salary|base pay|wage|wages|
        base pay range|base salary range|annual salary|monthly salary|hourly rate|hourly pay|
        hourly wage|day rate|daily rate|compensation|compensation range|remuneration|hiring range|
        starting salary|offered salary|salary offered|salary details|actual salary|salary package|
        salary rate|stipend|ctc|薪资|薪水|薪酬|月薪|年薪|日薪|时薪|工资|职位月薪|职位年薪|薪资范围|
        薪资待遇|薪酬待遇|工资待遇|薪资水平|薪酬范围|月薪范围|岗位薪资|职位薪资|薪資|工作待遇|給与|
        年収|月給|時給|급여|연봉|gehalt|vergütung|lohn|salaire|rémunération|salario|sueldo|salário|
        remuneración|remuneração|stipendio|retribuzione|ral|salaris|salarisindicatie|wynagrodzenie|
        plat|mzda|platové ohodnocení|mzdové podmienky|základná zložka mzdy|lön|løn|lønn|palkka|
        fizetés|salariu|зарплата|заработная плата|оклад|maaş""",
        "rate|package|pay scale|salary scale|salary band|salary grade|待遇|薪资福利|薪酬福利",
    ),
    "date_posted": (
        """posted|date posted|posted on|posted date|posting date|post date|posted at|published|
        published on|date published|publication date|publish date|date of posting|job posted|
        job posting|placed on|date advertised|advertised|advertised on|listed|listed on|date added|
        added|added on|first posted|posted since|posting start date|date of publication|发布时间|
        发布日期|发布于|发布|发表时间|刊登日期|發布日期|掲載日|등록일|veröffentlicht|
        veröffentlicht am|online seit|veröffentlichungsdatum|publié le|publiée le|publié|publiée|
        date de publication|date de parution|mise en ligne|publicado|publicada|publicado el|
        publicada el|publicado em|publicada em|fecha de publicación|data de publicação|pubblicato|
        pubblicato il|data di pubblicazione|geplaatst|geplaatst op|publicatiedatum|gepubliceerd|
        gepubliceerd op|opublikowano|data publikacji|zveřejněno|datum zveřejnění|
        dátum zverejnenia|publicerad|publicerat|publisert|oprettet|indrykket|julkaistu|
        опубликовано|дата публикации""",
        """date|open date|opening date|date opened|created|created on|issue date|日期|时间|datum|
        fecha|data""",
    ),
    "valid_through": (
        """closing date|close date|closes|closes on|closing|deadline|application deadline|apply by|
        apply before|expires|expires on|expiry date|expiration date|valid until|valid through|
        applications close|last date to apply|posting end date|unposting date|
        deadline for applications|closing date for applications|截止日期|截止时间|报名截止|
        报名截止时间|有效期至|有效日期|応募締切|마감일|bewerbungsfrist|bewerbungsschluss|
        date limite|date limite de candidature|fecha límite|scadenza|sluitingsdatum|ważna do|
        sista ansökningsdag|ansøgningsfrist|søknadsfrist|haku päättyy""",
    ),
    "employment_type": (
        """employment type|job type|type of employment|contract type|type of contract|work type|
        position type|employment status|time type|full part time|full time part time|工作性质|
        职位性质|工作类型|招聘类型|工作性質|雇用形態|고용형태|anstellungsart|beschäftigungsart|
        vertragsart|type de contrat|contrat|tipo de contrato|tipo di contratto|dienstverband|
        rodzaj umowy|wymiar pracy|typ pracovního poměru|druh pracovného pomeru|anställningsform|
        ansettelsesform|тип занятости|занятость""",
        """type|contract|schedule|hours|commitment|job status|contract term|arbeitszeit|jornada|
        temps de travail|omfattning|职位类型""",
    ),
    "experience": (
        """experience|work experience|years of experience|experience required|required experience|
        minimum experience|experience level|工作经验|经验|经验要求|工作年限|年限要求|工作經歷|
        경력|berufserfahrung|expérience|experiencia|experiencia mínima|experiência|esperienza|
        ervaring|werkervaring|doświadczenie|praxe|опыт работы|требуемый опыт работы""",
    ),
    "education": (
        """education|education level|degree|minimum education|required education|qualification|
        education required|degree level|学历|学历要求|最低学历|學歷要求|学歴|학력|abschluss|
        niveau d'études|formation|estudios mínimos|escolaridade|titolo di studio|opleiding|
        opleidingsniveau|wykształcenie|požadované vzdělání|vzdělání|vzdelanie|образование""",
    ),
    "remote": (
        """remote|remote work|workplace type|remote type|work arrangement|work mode|work model|
        location type|telework eligible|remote job|télétravail|homeoffice|办公方式|远程办公""",
    ),
    "company_size": (
        """company size|size|employees|number of employees|公司规模|企业规模|单位规模|规模|員工人數|
        従業員数|unternehmensgröße|mitarbeiter|effectif|taille de l'entreprise|
        počet zamestnancov""",
    ),
    "company_industry": (
        """industry|industries|company industry|sector|公司行业|所属行业|行业|单位行业|行业领域|
        领域|產業類別|業種|branche|secteur|secteur d'activité|settore|branża|отрасль""",
    ),
    "company_url": (
        """website|company website|web site|homepage|公司网站|公司主页|公司网址|企业网站|官网|网址|
        webseite|site web|site internet|sitio web|sito web""",
    ),
    "_job": (
        """job id|job ref|job reference|job number|job no|job code|req id|req no|requisition id|
        requisition number|job requisition id|auto req id|vacancy id|vacancy number|posting number|
        vacancy reference|position number|job category|job function|job family|seniority level|
        career level|reports to|reporting to|number of openings|招聘人数|职位类别|职能类别|岗位类别|
        职位编号|汇报对象|kennziffer|stellen id|referenznummer|vacaturenummer|termín nástupu""",
    ),
    "_other": (
        """department|category|team|reference|ref|id|division|grade|shift|start date|duration|
        benefits|contact|email|phone|tel|address|source|author|views|updated|last updated|founded|
        headquarters|travel|level|tags|share|function|部门|所属部门|来源|作者|浏览次数|点击|浏览|
        更新时间|更新日期|联系人|电话|联系电话|邮箱|地址|公司地址|公司性质|性质|成立日期|成立时间|
        年龄|年龄要求|性别|性别要求|专业|专业要求|语言要求|福利|要求|人数|职位诱惑|字体""",
    ),
}

_NOT_WORD = re.compile(r"\([^()]{0,20}\)|（[^（）]{0,20}）|[\W_]")


def key(text: str) -> str:
    """What is left of a short phrase without case, spacing, marks and asides such as "(s)"."""
    return _NOT_WORD.sub("", text.casefold())


def phrases(text: str) -> frozenset[str]:
    return frozenset(map(key, text.split("|")))


LABELS: dict[str, tuple[str, int]] = {
    phrase: (field, rank)
    for field, groups in _LABELS.items()
    for rank, group in enumerate(groups)
    for phrase in phrases(group)
}


def label_of(text: str) -> tuple[str, int] | None:
    """The field that a label names, and the label's rank."""
    return LABELS.get(key(text)) if len(text) < 45 else None
