"""What the invented postings are made of, in English and Chinese."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    code: str
    roles: dict[str, str]  # title -> the work
    levels: tuple[str, ...]  # title patterns, from the least experienced
    companies: dict[str, str]  # name -> its business
    cities: tuple[str, ...]
    paragraphs: tuple[str, ...]
    perks: tuple[str, ...]
    labels: dict[str, str]  # field -> its label on the page
    values: dict[object, str]  # clean value -> how the page says it
    years: tuple[str, str]  # a range; a minimum
    no_salary: str


ENGLISH = Language(
    code="en",
    roles={
        "Data Engineer": "build the pipelines that feed our reports",
        "Python Developer": "write and run the services behind our product",
        "Product Designer": "turn customer interviews into screens that people enjoy",
        "QA Engineer": "find the faults before our customers do",
        "Data Analyst": "answer the questions that steer our plans",
        "Frontend Developer": "keep our web app quick and accessible",
        "Product Manager": "decide what we build next, and explain why",
        "DevOps Engineer": "make releases dull and outages rare",
        "Technical Writer": "write manuals that people finish",
        "Security Analyst": "review designs and respond to alerts",
        "iOS Developer": "ship the app that our customers open every morning",
    },
    levels=("Junior {}", "{}", "Senior {}", "Lead {}"),
    companies={
        "Quillfeather Labs": "makes tools for small publishers",
        "Mossgate Energy": "balances neighbourhood solar grids",
        "Tern & Tiller": "plans routes for coastal freight",
        "Oxbowline Health": "runs booking systems for clinics",
        "Larkwhistle Games": "makes puzzle games for families",
        "Pebblewick Pay": "handles payments for market stalls",
        "Fernhollow Foods": "delivers groceries from nearby farms",
    },
    cities=("Berlin", "London", "Austin", "Amsterdam", "Zürich"),
    paragraphs=(
        "{company} {business}. We are growing our team in {city}.",
        "As our {title}, you will {work}. You will join {team} colleagues who review each "
        "other's work and plan it together.",
        "We offer {perk}.",
    ),
    perks=("flexible hours", "a budget for books and courses", "generous parental leave"),
    labels={
        "company": "Company",
        "location": "Location",
        "remote": "Workplace",
        "salary": "Salary",
        "employment_type": "Job type",
        "experience": "Experience",
        "education": "Education",
        "date_posted": "Date posted",
        "valid_through": "Closing date",
        "description": "Job description",
        "apply": "Apply now",
    },
    values={
        True: "Remote",
        False: "On-site",
        "full_time": "Full-time",
        "part_time": "Part-time",
        "associate": "Associate degree",
        "bachelor": "Bachelor's degree",
        "master": "Master's degree",
    },
    years=("{}-{} years", "{}+ years"),
    no_salary="Competitive",
)

CHINESE = Language(
    code="zh-CN",
    roles={
        "爬虫工程师": "设计并维护分布式数据采集系统",
        "Python开发工程师": "开发和维护核心业务服务",
        "产品经理": "梳理用户需求，推动产品迭代",
        "数据分析师": "搭建指标体系，为业务决策提供依据",
        "前端工程师": "打磨网页端的性能与交互",
        "算法工程师": "改进搜索与推荐的效果",
        "测试工程师": "建设自动化测试，把好发布质量关",
        "运维工程师": "保障线上服务稳定运行",
        "交互设计师": "把复杂的流程设计得简单易用",
        "数据库工程师": "规划存储容量，优化慢查询",
        "安全工程师": "评审系统设计，处理安全告警",
    },
    levels=("初级{}", "{}", "高级{}", "资深{}"),
    companies={
        "青鹭云帆科技": "为中小企业提供云端协作工具",
        "栖木星河数据": "专注于零售行业的数据分析",
        "澄溪小满网络": "经营社区生鲜配送平台",
        "远汀知行教育": "开发面向成人的在线课程",
        "竹隐北辰智能": "研发仓储机器人",
        "拾穗听澜医疗": "为诊所提供预约与随访系统",
        "墨鲤长风物流": "调度城际冷链运输",
    },
    cities=("北京", "上海", "深圳", "杭州", "成都"),
    paragraphs=(
        "{company}{business}，{city}团队正在扩充。",
        "作为{title}，你将{work}，与{team}位同事一起制定计划、互相评审。",
        "我们提供{perk}。",
    ),
    perks=("弹性工作时间", "五险一金和年度体检", "带薪年假和学习补贴"),
    labels={
        "company": "公司名称",
        "location": "工作地点",
        "remote": "办公方式",
        "salary": "薪资",
        "employment_type": "工作性质",
        "experience": "工作经验",
        "education": "学历要求",
        "date_posted": "发布日期",
        "valid_through": "截止日期",
        "description": "职位描述",
        "apply": "申请职位",
    },
    values={
        True: "远程办公",
        False: "现场办公",
        "full_time": "全职",
        "part_time": "兼职",
        "associate": "大专",
        "bachelor": "本科",
        "master": "硕士",
    },
    years=("{}-{}年", "{}年以上"),
    no_salary="面议",
)

COMPANIES = [(words, name) for words in (ENGLISH, CHINESE) for name in words.companies]
