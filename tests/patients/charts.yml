# Model-written charts. `notes` are dates and texts. `studies` are the timeline's dates and values, oldest first;
# the other keys are cells of the patient's cohort row.
- name: a value copied over a later echo
  notes: [[2022-03-14, "TTE: LVEF 25%."], [2025-01-20, "TTE: LVEF 55%."], [2025-06-02, "Echo with EF 25%, continue metoprolol"]]
  studies: [[2022-03-14, 25%], [2025-01-20, 55%]]
  improved: true
- name: a baseline quoted after a fall
  notes: [[2024-11-18, "TTE: LVEF 63%."], [2025-05-21, "TTE: LVEF 38%."], [2025-07-14, "Baseline echo with EF 63%."]]
  studies: [[2024-11-18, 63%], [2025-05-21, 38%]]
  improved: false
  fall: 25
  cardiotoxic_fall: true
- name: one end of a range in a problem list
  notes:
    - [2020-08-19, "TTE: LVEF 30-35%."]
    - [2024-09-23, "TTE: LVEF 55%."]
    - [2025-05-19, "Problem List\nIschemic cardiomyopathy\n  Overview: EF 30%, s/p ICD"]
  studies: [[2020-08-19, 30-35%], [2024-09-23, 55%]]
- name: a dated heading above a blank line
  notes: [[2025-02-17, "TTE: LVEF 30%."], [2025-04-21, "Echo 5/18/2021:\n\nLVEF 60%."]]
  studies: [[2021-05-18, 60%], [2025-02-17, 30%]]
- name: results of an earlier encounter
  notes:
    - [2025-02-17, "TTE: LVEF 30%."]
    - [2025-04-21, "Results for orders placed during the hospital encounter of 05/18/21\n\nEcho Complete\n\nNarrative\nLVEF 60%."]
  studies: [[2021-05-18, 60%], [2025-02-17, 30%]]
- name: an imported report's result date
  notes:
    - [2025-02-17, "TTE: LVEF 30%."]
    - [2025-04-21, "Transthoracic Echo (TTE) Complete\nResult Date: 5/18/2021\nLeft ventricle is normal in size. Normal RV. LVEF 60%."]
  studies: [[2021-05-18, 60%], [2025-02-17, 30%]]
- name: a diagnosis that says preserved
  notes: [[2025-02-18, "TTE: LVEF 25%."], [2025-03-20, "Problem List\nHeart failure with preserved ejection fraction (CMS/HCC)"]]
  studies: [[2025-02-18, 25%]]
- name: a diagnosis that says reduced
  notes:
    - [2022-02-18, "TTE: LVEF 25%."]
    - [2025-02-18, "TTE: LVEF 55%."]
    - [2025-03-20, "Problem List\nHeart failure with reduced ejection fraction (CMS/HCC)"]
  studies: [[2022-02-18, 25%], [2025-02-18, 55%]]
- name: a history in one sentence
  notes: [[2024-02-01, "Hx of cardiomyopathy, EF nadir 25%, later recovered to 55%."]]
  latest_value: 55%
  improved: true
- name: a time of day that looks like a year
  notes: [[2023-05-02, "TTE: LVEF 60%."], [2024-08-09, "EF 25% at 2015 per cardiology fellow."]]
  studies: [[2023-05-02, 60%], [2024-08-09, 25%]]
- name: a prior echo that is the latest
  notes: [[2022-01-10, "TTE today: LVEF 55%."], [2024-06-12, "Prior echo last month showed EF 20%."]]
  studies: [[2022-01-10, 55%], [2024-05-16, 20%]]
- name: the same value from two reports
  notes: [[2020-05-19, "ECHO\nStudy date: 5/19/2020\nLVEF 35%."], [2021-11-10, "ECHO\nStudy date: 11/9/2021\nLVEF 35%."]]
  studies: [[2020-05-19, 35%], [2021-11-09, 35%]]
- name: the same value by two methods
  notes: [[2022-04-12, "Echo 4/1/2022: EF 30%."], [2022-04-20, "MUGA 4/2/2022: EF 30%."]]
  studies: [[2022-04-01, 30%], [2022-04-02, 30%]]
- name: a relapse to the old value
  notes: [[2019-01-07, "TTE: LVEF 25%."], [2020-01-07, "TTE: LVEF 55%."], [2023-01-09, "Off his drugs, and the EF is now 25%."]]
  studies: [[2019-01-07, 25%], [2020-01-07, 55%], [2023-01-09, 25%]]
- name: a stale last EF
  notes: [[2019-01-07, "TTE: LVEF 25%."], [2020-01-07, "TTE: LVEF 55%."], [2023-01-09, "Most recent EF 25%."]]
  studies: [[2019-01-07, 25%], [2020-01-07, 55%]]
- name: yesterday, copied forward in changing notes
  notes:
    - [2021-03-02, "Day 2. Net negative two litres, and breathing much more easily than on arrival.\nTTE yesterday: LVEF 25%."]
    - [2021-03-20, "Day 20. Net negative two litres, and breathing much more easily than on arrival.\nTTE yesterday: LVEF 25%."]
  studies: [[2021-03-01, 25%]]
- name: a final read in a later note
  notes:
    - [2022-10-15, "PRELIMINARY REPORT\nLimited TTE 10/15/2022\nLVEF approximately 45%."]
    - [2022-10-17, "FINAL REPORT\nStudy date: 10/15/2022\nLVEF 35%."]
    - [2022-11-20, "Ischemic cardiomyopathy, EF 45%."]
  studies: [[2022-10-15, 35%]]
  latest_review: values_differ
- name: an addendum in a later note
  notes:
    - [2022-11-02, "ECHOCARDIOGRAM\nStudy date: 11/02/2022\nEstimated EF 55-60%."]
    - [2022-11-03, "Addendum: the correct EF is 35-40%."]
  studies: [[2022-11-02, 35-40%]]
- name: a typing error that is quoted after its addendum
  notes:
    - [2020-11-04, "CARDIAC MRI 11/3/2020\nIMPRESSION: LVEF 34%.\n\nAddendum: The ejection fraction should read 44%, not 34%."]
    - [2024-02-05, "They found an MRI saying my ejection fraction is 34%."]
  studies: [[2020-11-03, 44%]]
- name: a short date that a later note settles
  notes: [[2023-01-17, "Outside echo 11/21: EF 25%."], [2023-05-05, "EF was 25% in Nov 2021."]]
  studies: [[2021-11-15, 25%]]
- name: a report's table figure, quoted later
  notes:
    - [2021-06-15, "ECHO\nStudy date: 6/15/2021\nEF (Teich): 48%\n\nConclusions:\nEF 35%."]
    - [2021-09-01, "CHF with EF 48%."]
  studies: [[2021-06-15, 35%]]
- name: a word for a study with a number
  notes: [[2021-06-15, "TTE: LVEF 25%."], [2022-09-01, "Known severe LV dysfunction."]]
  studies: [[2021-06-15, 25%]]
- name: severe dysfunction at another time than a normal number
  notes: [[2018-06-15, "Echo today: severely reduced LV systolic function."], [2022-09-01, "TTE: LVEF 60%."]]
  quality_measure: true
  improved: true
- name: a value of unknown date
  notes: [[2020-06-01, "TTE: LVEF 55%."], [2021-06-01, "Previous EF was 25%."]]
  studies: [[null, 25%], [2020-06-01, 55%]]
  improved: null
  latest_review: order_unclear
- name: a fall that stays normal
  notes: [[2020-06-01, "TTE: LVEF 68%."], [2021-06-01, "TTE: LVEF 50-55%."]]
  fall: 15.5
  cardiotoxic_fall: false
- name: a day without a year, carried into the next year
  notes:
    - [2021-03-23, "Echo 3/21: EF 25%."]
    - [2021-11-02, "TTE: LVEF 55%."]
    - [2022-05-02, "Ischemic cardiomyopathy, with an EF of 25% on the echo of 3/21."]
  studies: [[2021-03-21, 25%], [2021-11-02, 55%]]
- name: last month, carried past a newer study
  notes:
    - [2021-04-10, "Echo last month: EF 25%."]
    - [2021-11-02, "TTE: LVEF 55%."]
    - [2022-05-02, "Knee pain. EF 25% on echo last month."]
  studies: [[2021-03-16, 25%], [2021-11-02, 55%]]
- name: years that are misremembered
  notes: [[2019-01-07, "TTE: LVEF 25%."], [2021-09-07, "He says an echo 2 years ago showed an EF of 25%."]]
  studies: [[2019-01-07, 25%]]
- name: a report's conclusions pasted into a later visit
  notes:
    - [2019-01-07, "TTE: LVEF 25%."]
    - [2020-01-07, "TTE: LVEF 55%."]
    - [2021-09-07, "Office visit\n\nConclusions\nDilated ventricle. LVEF 25%.\n\nPlan:\nNo change."]
  studies: [[2019-01-07, 25%], [2020-01-07, 55%]]
- name: a normal value in a problem list just after a fall
  notes: [[2021-03-02, "TTE: LVEF 30%."], [2021-04-02, "PMH: HFpEF (EF 60%), gout."]]
  latest_value: 30%
- name: a low value in a problem list after a normal echo
  notes: [[2021-03-02, "TTE: LVEF 60%."], [2021-06-02, "PMH: HFrEF (EF 30%), gout."]]
  latest_value: 30%
  latest_review: order_unclear
- name: a relapse that is found in the present illness
  notes: [[2021-03-24, "TTE: LVEF 30%."], [2021-09-24, "TTE today: LVEF 55%."], [2022-10-05, "Admitted with shock. Echo shows EF 30%."]]
  studies: [[2021-03-24, 30%], [2021-09-24, 55%], [2022-10-05, 30%]]
  latest_review: old_value_again
- name: an old value among the diagnoses of an admission
  notes: [[2021-03-24, "TTE: LVEF 30%."], [2021-09-24, "TTE today: LVEF 55%."], [2022-10-05, "Admitted with pneumonia. Has CHF with EF 30%."]]
  studies: [[2021-03-24, 30%], [2021-09-24, 55%]]
  latest_review: null
- name: an old normal value in an admission, after a fall
  notes: [[2021-03-24, "TTE: LVEF 60%."], [2021-09-24, "TTE today: LVEF 35%."], [2022-10-05, "Admitted with pneumonia. EF 60%."]]
  studies: [[2021-03-24, 60%], [2021-09-24, 35%]]
  latest_review: old_value_again
- name: a recovery to the first value
  notes: [[2021-03-24, "TTE: LVEF 60%."], [2021-09-24, "TTE today: LVEF 35%."], [2022-10-05, "EF recovered to 60%."]]
  studies: [[2021-03-24, 60%], [2021-09-24, 35%], [2022-10-05, 60%]]
- name: a value from long ago that no study matches
  notes: [[2021-09-24, "TTE today: LVEF 55%."], [2022-10-05, "EF was once 15%."]]
  studies: [[null, 15%], [2021-09-24, 55%]]
- name: the old heart's value after a transplant
  notes: [[2021-09-24, "TTE today: LVEF 60%."], [2022-10-05, "s/p OHT for NICM with an EF of 10%."]]
  studies: [[null, 10%], [2021-09-24, 60%]]
- name: the new heart's value after a transplant
  notes: [[2021-09-24, "TTE today: LVEF 10%."], [2022-10-05, "s/p OHT for NICM, EF 60%."]]
  studies: [[2021-09-24, 10%], [2022-10-05, 60%]]
- name: a baseline that is the only study
  notes: [[2022-10-05, "Baseline echo EF 62%."]]
  studies: [[2022-10-05, 62%]]
- name: a recovery with no value
  notes: [[2022-10-05, "EF 30%, has since normalized."]]
  latest_review: said_to_have_recovered
- name: another test after a dated value
  notes: [[2022-10-05, "EF 35% on 3/4/21, cath on 3/9/21 showed CAD."]]
  studies: [[2021-03-04, 35%]]
  latest_method: null
