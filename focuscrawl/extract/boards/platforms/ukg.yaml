# robots.txt forbids the full list, so most boards give only the jobs that their page features.
title: UKG
hosts: [.ultipro.]
urls:
  - 'recruiting\d?\.ultipro\.(?:com|ca)/(?P<code>\w+)/JobBoard/(?P<board>[0-9a-f-]{4,36})'
home: "{origin}/{code}/JobBoard/{board}"
steps:
  api:
    request:
      url: "{origin}/{code}/JobBoard/{board}/JobBoardView/LoadSearchResults"
      method: POST
      body: '{"opportunitySearch":{"Top":50,"Skip":0,"QueryString":"","OrderBy":[],"Filters":[]},"matchCriteria":{"PreferredJobs":[],"Educations":[],"LicenseAndCertifications":[],"Skills":[],"hasNoLicenses":false,"SkippedSkills":[]}}'
    empty: "json:opportunities == `[]`"
    # An unknown job's page is the same, less the call that holds the job.
    closed: &closed
      - {regex: '"OpportunityIsClosed":\s*true'}
      - "(not(//script[contains(., 'CandidateOpportunityDetail(')]))"
    list:
      rows: json:opportunities
      links: &link
        jmespath: Id
        template: "{url.origin}/{code}/JobBoard/{board}/OpportunityDetail?opportunityId={value}"
      paging: {by: offset, param: opportunitySearch.Skip}
      total: json:totalCount
    detail: &job
      fields:
        title: {xpath: &data "//script[contains(., 'CandidateOpportunityDetail(')]", jmespath: Title}
        reference: {xpath: *data, jmespath: RequisitionNumber}
        location:
          xpath: *data
          jmespath: "Locations[].Address.join(', ', [City, State.Code || State.Name, Country.Name || Country.Code][?@])"
          many: true
        workplace: {xpath: *data, jmespath: "JobLocationType == `1` && 'onsite' || null"}
        employment_type: {xpath: *data, jmespath: "(FullTime && 'full time') || (FullTime == `false` && 'part time') || null"}
        date_posted: {xpath: *data, jmespath: PostedDate}
        description: {xpath: *data, jmespath: Description}
        salary:
          parts:
            min:
              xpath: *data
              jmespath: "[PayRangeVisible && PayRange.PayRangeMinimum || null, CompensationAnnualMinimum, CompensationHourlyMinimum]"
            max:
              xpath: *data
              jmespath: "[PayRangeVisible && PayRange.PayRangeMaximum || null, CompensationAnnualMaximum, CompensationHourlyMaximum]"
            currency: {xpath: *data, jmespath: "PayRangeCurrencyCode || CompensationCurrencyCode"}
            period:
              xpath: *data
              jmespath: "(CompensationAnnualMinimum && 'year') || (CompensationHourlyMinimum && 'hour') || null"
  pages:
    request: {url: "{origin}/{code}/JobBoard/{board}"}
    partial: its page shows only the featured jobs
    empty: {value: true}
    closed: *closed
    list:
      rows:
        xpath: "//script[contains(., 'initialFeaturedOpportunities')]"
        jmespath: "initialFeaturedOpportunities || [?Id && Title]"
      links: *link
    detail: *job
