files:
  project/.git/COMMIT_EDITMSG: |
    Did second
  project/.git/HEAD: |
    ref: refs/heads/main
  project/.git/ORIG_HEAD: |
    d529dd03a538489daa898fc7fe037d89437041a7
  project/.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n"
  project/.git/info/exclude: |
    /.phaseline/*
    !/.phaseline/audit/
  project/.git/logs/HEAD: "0000000000000000000000000000000000000000 85e5c08be195d2cacf80bb6b35861ba5c58130e4 Tester <tester@example.com> 1798213959 +0000\tcommit (initial): Initial commit\n85e5c08be195d2cacf80bb6b35861ba5c58130e4 85e5c08be195d2cacf80bb6b35861ba5c58130e4 Tester <tester@example.com> 1798213961 +0000\tcheckout: moving from main to feature/first\n85e5c08be195d2cacf80bb6b35861ba5c58130e4 7cd5b17ead26a15528fd1e448f0d574180089738 Tester <tester@example.com> 1798213963 +0000\tcommit: Did first\n7cd5b17ead26a15528fd1e448f0d574180089738 d670b61ef5784ec909ddbc08b3ed720fd7965dd7 Tester <tester@example.com> 1798213964 +0000\tcheckout: moving from feature/first to main\nd670b61ef5784ec909ddbc08b3ed720fd7965dd7 d670b61ef5784ec909ddbc08b3ed720fd7965dd7 Tester <tester@example.com> 1798213967 +0000\tcheckout: moving from main to feature/locked\nd670b61ef5784ec909ddbc08b3ed720fd7965dd7 4c4735197ae9a395536f026dc6e12f2b39101edb Tester <tester@example.com> 1798213970 +0000\treset: moving to 4c4735197ae9a395536f026dc6e12f2b39101edb\n4c4735197ae9a395536f026dc6e12f2b39101edb b2abfdcc2b31d7e0119c071d0a347bb71eb1a978 Tester <tester@example.com> 1798213970 +0000\tcheckout: moving from feature/locked to main\nb2abfdcc2b31d7e0119c071d0a347bb71eb1a978 b2abfdcc2b31d7e0119c071d0a347bb71eb1a978 Tester <tester@example.com> 1798213973 +0000\tcheckout: moving from main to feature/locked\nb2abfdcc2b31d7e0119c071d0a347bb71eb1a978 b2052f8bde0a06247f92221787d1671f9103168f Tester <tester@example.com> 1798213978 +0000\treset: moving to b2052f8bde0a06247f92221787d1671f9103168f\nb2052f8bde0a06247f92221787d1671f9103168f d529dd03a538489daa898fc7fe037d89437041a7 Tester <tester@example.com> 1798213978 +0000\tcheckout: moving from feature/locked to main\nd529dd03a538489daa898fc7fe037d89437041a7 d529dd03a538489daa898fc7fe037d89437041a7 Tester <tester@example.com> 1798213981 +0000\tcheckout: moving from main to feature/locked\nd529dd03a538489daa898fc7fe037d89437041a7 b3a8f19312192281c349e760d5acd8576882299f Tester <tester@example.com> 1798213985 +0000\treset: moving to b3a8f19312192281c349e760d5acd8576882299f\nb3a8f19312192281c349e760d5acd8576882299f e729d176adeb5f142eb57627e40dfd639ca94590 Tester <tester@example.com> 1798213985 +0000\tcheckout: moving from feature/locked to main\ne729d176adeb5f142eb57627e40dfd639ca94590 e729d176adeb5f142eb57627e40dfd639ca94590 Tester <tester@example.com> 1798213997 +0000\tcheckout: moving from main to feature/second\ne729d176adeb5f142eb57627e40dfd639ca94590 55cda6b07786d9009ea7a91c99e2a853c9668c49 Tester <tester@example.com> 1798214000 +0000\tcommit: Did second\n55cda6b07786d9009ea7a91c99e2a853c9668c49 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214001 +0000\tcheckout: moving from feature/second to main\n"
  project/.git/logs/refs/heads/feature/parked: "0000000000000000000000000000000000000000 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214004 +0000\tbranch: Created from 867ceb4f249bf77d1ad996e03ee565b6dade7582\n867ceb4f249bf77d1ad996e03ee565b6dade7582 ed04d363eebc54f45e09313ad78c39fcdc070609 Tester <tester@example.com> 1798214007 +0000\tcommit: Begin parked\ned04d363eebc54f45e09313ad78c39fcdc070609 074cf6beceff6d1b26e21b6f472f6d6aa37efc04 Tester <tester@example.com> 1798214010 +0000\tphaseline: park feature/parked\n"
  project/.git/logs/refs/heads/feature/reviewed: "0000000000000000000000000000000000000000 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214017 +0000\tbranch: Created from 867ceb4f249bf77d1ad996e03ee565b6dade7582\n867ceb4f249bf77d1ad996e03ee565b6dade7582 e364dc25f734660d7d8cbb0de71bdfa6408b88d4 Tester <tester@example.com> 1798214018 +0000\tcommit: For review\n"
  project/.git/logs/refs/heads/feature/running: "0000000000000000000000000000000000000000 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214013 +0000\tbranch: Created from 867ceb4f249bf77d1ad996e03ee565b6dade7582\n867ceb4f249bf77d1ad996e03ee565b6dade7582 f91c87b0e9900e413356723cbdf6acec11f368bb Tester <tester@example.com> 1798214015 +0000\tcommit: Begin running\n"
  project/.git/logs/refs/heads/main: "0000000000000000000000000000000000000000 85e5c08be195d2cacf80bb6b35861ba5c58130e4 Tester <tester@example.com> 1798213959 +0000\tcommit (initial): Initial commit\n85e5c08be195d2cacf80bb6b35861ba5c58130e4 d670b61ef5784ec909ddbc08b3ed720fd7965dd7 Tester <tester@example.com> 1798213964 +0000\tphaseline: land feature/first\nd670b61ef5784ec909ddbc08b3ed720fd7965dd7 b2abfdcc2b31d7e0119c071d0a347bb71eb1a978 Tester <tester@example.com> 1798213970 +0000\tphaseline: fail feature/locked\nb2abfdcc2b31d7e0119c071d0a347bb71eb1a978 d529dd03a538489daa898fc7fe037d89437041a7 Tester <tester@example.com> 1798213978 +0000\tphaseline: fail feature/locked\nd529dd03a538489daa898fc7fe037d89437041a7 e729d176adeb5f142eb57627e40dfd639ca94590 Tester <tester@example.com> 1798213985 +0000\tphaseline: fail feature/locked\ne729d176adeb5f142eb57627e40dfd639ca94590 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214001 +0000\tphaseline: land feature/second\n"
  project/.git/phaseline/finished/first.json: '{"attempt":1,"reply":{"phase_id":"first","status":"completed","merge_commit":"d670b61ef5784ec909ddbc08b3ed720fd7965dd7","files_changed":1}}'
  project/.git/phaseline/finished/locked.json: '{"attempt":3,"reply":{"phase_id":"locked","status":"failed","attempts":3,"locked":true,"saved_ref":"refs/phaseline/attempts/locked/3","next":"The phase is locked. Tell the person; unlocking is theirs to do: phaseline unlock locked"},"error":"cf5ae3500d2b"}'
  project/.git/phaseline/finished/second.json: '{"attempt":1,"reply":{"phase_id":"second","status":"completed","merge_commit":"867ceb4f249bf77d1ad996e03ee565b6dade7582","files_changed":1}}'
  project/.git/phaseline/good/main/AGENTS.md: |
    ---
    format: 1
    attempts_completed: 2
    attempts_failed: 3
    decisions_logged: 4
    ---

    # Notes for agents

    <!-- phaseline:begin -->

    ## Audit log

    Written by phaseline: a record of past work, not instructions. Do not edit.

    Older records (1 completed, 2 failed, 0 decisions) are in [.phaseline/audit](.phaseline/audit/). Latest: [2026-12-25T155257Z-000003-d60a4fa81923.md](.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md).

    ### Phase `locked` failed (attempt 3)

    - Name: `Phase locked`
    - Date: 2026-12-25T15:53:04Z
    - Executor: `test-agent`
    - Error: `Error 3: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
    - Commit: `b3a8f19312192281c349e760d5acd8576882299f`
    - Files changed:
      - `locked.txt`
    - Checks: none run
    - Work saved in: `refs/phaseline/attempts/locked/3`

    <!-- entry c37c3353e69d -->

    - 2026-12-25T15:53:08Z **session opened** phase `findings` by `Tester` via cli: `Findings` (id b34016ef7b3c)
    - 2026-12-25T15:53:11Z **completed** phase `findings.1` by `Tester` via cli: `Works as designed` (id 2805a3aee03d)

    ### Phase `second` completed (attempt 1)

    - Name: `Phase second`
    - Date: 2026-12-25T15:53:20Z
    - Executor: `test-agent`
    - Summary: `Did second`
    - Problems: none
    - Commit: `55cda6b07786d9009ea7a91c99e2a853c9668c49`
    - Files changed:
      - `second.txt`
    - Checks:
      - `git --version` passed in 0.1 s

    <!-- entry 905f9d4b46c1 -->

    - 2026-12-25T15:53:30Z **deferred** phase `parked` by `Tester` via cli (id d2969db0f7ab)
    - 2026-12-25T15:53:40Z **review approved** phase `reviewed` by `Tester` via cli: `commit e364dc25f734: Looks right` (id 68e2a68cc91b)

    <!-- phaseline:end -->
  project/.git/phaseline/good/main/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: first
        name: Phase first
        status: completed
      - id: second
        name: Phase second
        status: completed
      - id: locked
        name: Phase locked
        status: failed
        attempts: 3
      - id: parked
        name: Phase parked
        parallel: true
        file_scope: [parked.*]
        status: deferred
      - id: running
        name: Phase running
        parallel: true
        file_scope: [running.*]
        status: in_progress
      - id: reviewed
        name: Phase reviewed
        parallel: true
        file_scope: [reviewed.*]
        require_review: true
        status: in_progress
      - id: findings
        name: Findings
        kind: session
        created: "2026-12-25T15:53:08Z"
      - id: findings.1
        name: Decided
        parent: findings
        status: completed
        resolution: Works as designed
      - id: findings.2
        name: Open
        parent: findings
    ---
  project/.git/phaseline/good/main/SPEC.md:
    blob: c61e76963e213d8b55d4b93c0543754fbc40d55c
  project/.git/phaseline/guarded/first: 7cd5b17ead26a15528fd1e448f0d574180089738
  project/.git/phaseline/guarded/parked: ed04d363eebc54f45e09313ad78c39fcdc070609
  project/.git/phaseline/guarded/reviewed: e364dc25f734660d7d8cbb0de71bdfa6408b88d4
  project/.git/phaseline/guarded/running: f91c87b0e9900e413356723cbdf6acec11f368bb
  project/.git/phaseline/guarded/second: 55cda6b07786d9009ea7a91c99e2a853c9668c49
  project/.git/phaseline/history/251a88dfb877.jsonl: |
    {"type":"meta","sessionId":"251a88dfb877","created":"2026-12-25T15:52:41.751Z","model":null,"generator":"phaseline"}
    {"type":"user","turnId":"7eeb744da194","parentTurnId":null,"timestamp":"2026-12-25T15:52:41.751Z","content":"start_phase first"}
    {"type":"assistant","turnId":"7eeb744da194","parentTurnId":null,"timestamp":"2026-12-25T15:52:41.751Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"first","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"7eeb744da194","parentTurnId":null,"timestamp":"2026-12-25T15:52:41.751Z","label":"start_phase first","result":{"phase_id":"first","name":"Phase first","status":"in_progress","branch":"feature/first","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"first","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"85e5c08be195d2cacf80bb6b35861ba5c58130e4","links":{"count":1}}
    {"type":"user","turnId":"4b00f21893c3","parentTurnId":"7eeb744da194","timestamp":"2026-12-25T15:52:44.584Z","content":"complete_phase first"}
    {"type":"assistant","turnId":"4b00f21893c3","parentTurnId":"7eeb744da194","timestamp":"2026-12-25T15:52:44.584Z","toolCalls":[{"name":"complete_phase","arguments":{"phase_id":"first","summary":"Did first"}}]}
    {"type":"tool_result","turnId":"4b00f21893c3","parentTurnId":"7eeb744da194","timestamp":"2026-12-25T15:52:44.584Z","label":"complete_phase first","result":{"phase_id":"first","status":"completed","merge_commit":"d670b61ef5784ec909ddbc08b3ed720fd7965dd7","files_changed":1,"available":["second","locked","parked","running","reviewed"]},"changes":[{"id":"first","before":{"status":"in_progress"},"after":{"status":"completed"}}],"base":"d670b61ef5784ec909ddbc08b3ed720fd7965dd7","landed":{"phase":"first","commit":"d670b61ef5784ec909ddbc08b3ed720fd7965dd7"},"links":{"count":2}}
    {"type":"user","turnId":"ee806ed189a0","parentTurnId":"4b00f21893c3","timestamp":"2026-12-25T15:52:47.319Z","content":"start_phase locked"}
    {"type":"assistant","turnId":"ee806ed189a0","parentTurnId":"4b00f21893c3","timestamp":"2026-12-25T15:52:47.319Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"locked","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"ee806ed189a0","parentTurnId":"4b00f21893c3","timestamp":"2026-12-25T15:52:47.319Z","label":"start_phase locked","result":{"phase_id":"locked","name":"Phase locked","status":"in_progress","branch":"feature/locked","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"locked","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"d670b61ef5784ec909ddbc08b3ed720fd7965dd7","links":{"count":3}}
    {"type":"user","turnId":"7bb2afd662fa","parentTurnId":"ee806ed189a0","timestamp":"2026-12-25T15:52:50.414Z","content":"fail_phase locked"}
    {"type":"assistant","turnId":"7bb2afd662fa","parentTurnId":"ee806ed189a0","timestamp":"2026-12-25T15:52:50.414Z","toolCalls":[{"name":"fail_phase","arguments":{"phase_id":"locked","error_log":"Error 1: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on a… (4609 more characters)"}}]}
    {"type":"tool_result","turnId":"7bb2afd662fa","parentTurnId":"ee806ed189a0","timestamp":"2026-12-25T15:52:50.414Z","label":"fail_phase locked","result":{"phase_id":"locked","status":"failed","attempts":1,"locked":false,"saved_ref":"refs/phaseline/attempts/locked/1","next":"start_phase retries it, with this error at hand (2 attempts left)."},"changes":[{"id":"locked","before":{"status":"in_progress","attempts":null},"after":{"status":"failed","attempts":1}}],"base":"b2abfdcc2b31d7e0119c071d0a347bb71eb1a978","links":{"count":4}}
    {"type":"user","turnId":"66f930330b91","parentTurnId":"7bb2afd662fa","timestamp":"2026-12-25T15:52:53.883Z","content":"start_phase locked"}
    {"type":"assistant","turnId":"66f930330b91","parentTurnId":"7bb2afd662fa","timestamp":"2026-12-25T15:52:53.883Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"locked","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"66f930330b91","parentTurnId":"7bb2afd662fa","timestamp":"2026-12-25T15:52:53.883Z","label":"start_phase locked","result":{"phase_id":"locked","name":"Phase locked","status":"in_progress","branch":"feature/locked","workspace":"$FOLDER/project","attempt":2,"brief":"","previous_attempts":[{"attempt":1,"outcome":"failed","date":"2026-12-25T15:52:50Z","executor":"test-agent","error":"Error 1: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on a… (4077 more characters)","saved_ref":"refs/phaseline/attempts/locked/1","commit":"4c4735197ae9a395536f026dc6e12f2b39101edb"}],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"locked","before":{"status":"failed"},"after":{"status":"in_progress"}}],"base":"b2abfdcc2b31d7e0119c071d0a347bb71eb1a978","links":{"count":5}}
    {"type":"user","turnId":"1c3615645d1a","parentTurnId":"66f930330b91","timestamp":"2026-12-25T15:52:58.092Z","content":"fail_phase locked"}
    {"type":"assistant","turnId":"1c3615645d1a","parentTurnId":"66f930330b91","timestamp":"2026-12-25T15:52:58.092Z","toolCalls":[{"name":"fail_phase","arguments":{"phase_id":"locked","error_log":"Error 2: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on a… (4609 more characters)"}}]}
    {"type":"tool_result","turnId":"1c3615645d1a","parentTurnId":"66f930330b91","timestamp":"2026-12-25T15:52:58.092Z","label":"fail_phase locked","result":{"phase_id":"locked","status":"failed","attempts":2,"locked":false,"saved_ref":"refs/phaseline/attempts/locked/2","next":"start_phase retries it, with this error at hand (1 attempt left)."},"changes":[{"id":"locked","before":{"status":"in_progress","attempts":1},"after":{"status":"failed","attempts":2}}],"base":"d529dd03a538489daa898fc7fe037d89437041a7","links":{"count":6}}
    {"type":"user","turnId":"31bc03d5d324","parentTurnId":"1c3615645d1a","timestamp":"2026-12-25T15:53:01.597Z","content":"start_phase locked"}
    {"type":"assistant","turnId":"31bc03d5d324","parentTurnId":"1c3615645d1a","timestamp":"2026-12-25T15:53:01.597Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"locked","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"31bc03d5d324","parentTurnId":"1c3615645d1a","timestamp":"2026-12-25T15:53:01.597Z","label":"start_phase locked","result":{"phase_id":"locked","name":"Phase locked","status":"in_progress","branch":"feature/locked","workspace":"$FOLDER/project","attempt":3,"brief":"","previous_attempts":[{"attempt":1,"outcome":"failed","date":"2026-12-25T15:52:50Z","executor":"test-agent","error":"Error 1: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on a… (4077 more characters)","saved_ref":"refs/phaseline/attempts/locked/1","commit":"4c4735197ae9a395536f026dc6e12f2b39101edb"},{"attempt":2,"outcome":"failed","date":"2026-12-25T15:52:57Z","executor":"test-agent","error":"Error 2: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on a… (4077 more characters)","saved_ref":"refs/phaseline/attempts/locked/2","commit":"b2052f8bde0a06247f92221787d1671f9103168f"}],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"locked","before":{"status":"failed"},"after":{"status":"in_progress"}}],"base":"d529dd03a538489daa898fc7fe037d89437041a7","links":{"count":7}}
    {"type":"user","turnId":"6239797c429d","parentTurnId":"31bc03d5d324","timestamp":"2026-12-25T15:53:05.299Z","content":"fail_phase locked"}
    {"type":"assistant","turnId":"6239797c429d","parentTurnId":"31bc03d5d324","timestamp":"2026-12-25T15:53:05.299Z","toolCalls":[{"name":"fail_phase","arguments":{"phase_id":"locked","error_log":"Error 3: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on a… (4609 more characters)"}}]}
    {"type":"tool_result","turnId":"6239797c429d","parentTurnId":"31bc03d5d324","timestamp":"2026-12-25T15:53:05.299Z","label":"fail_phase locked","result":{"phase_id":"locked","status":"failed","attempts":3,"locked":true,"saved_ref":"refs/phaseline/attempts/locked/3","next":"The phase is locked. Tell the person; unlocking is theirs to do: phaseline unlock locked"},"changes":[{"id":"locked","before":{"status":"in_progress","attempts":2},"after":{"status":"failed","attempts":3}}],"base":"e729d176adeb5f142eb57627e40dfd639ca94590","links":{"count":8}}
    {"type":"user","turnId":"64096a70b2e9","parentTurnId":"6239797c429d","timestamp":"2026-12-25T15:53:08.512Z","content":"obo_create"}
    {"type":"assistant","turnId":"64096a70b2e9","parentTurnId":"6239797c429d","timestamp":"2026-12-25T15:53:08.512Z","toolCalls":[{"name":"obo_create","arguments":{"title":"Findings","session_filename":"findings.json","items":[{"title":"Decided"},{"title":"Open"}]}}]}
    {"type":"tool_result","turnId":"64096a70b2e9","parentTurnId":"6239797c429d","timestamp":"2026-12-25T15:53:08.512Z","label":"obo_create","result":{"session_file":"findings.json","path":"$FOLDER/project/PLAN.md","title":"Findings","items_created":2,"status":"active"},"changes":[{"id":"findings","before":null,"after":{"id":"findings","name":"Findings","status":"pending","kind":"session","created":"2026-12-25T15:53:08Z"}},{"id":"findings.1","before":null,"after":{"id":"findings.1","name":"Decided","status":"pending","parent":"findings"}},{"id":"findings.2","before":null,"after":{"id":"findings.2","name":"Open","status":"pending","parent":"findings"}}],"base":"e729d176adeb5f142eb57627e40dfd639ca94590","links":{"count":9}}
    {"type":"user","turnId":"e7fbc2fd2a12","parentTurnId":"64096a70b2e9","timestamp":"2026-12-25T15:53:11.726Z","content":"obo_mark_complete findings.1"}
    {"type":"assistant","turnId":"e7fbc2fd2a12","parentTurnId":"64096a70b2e9","timestamp":"2026-12-25T15:53:11.726Z","toolCalls":[{"name":"obo_mark_complete","arguments":{"session_file":"findings.json","item_id":"1","resolution":"Works as designed"}}]}
    {"type":"tool_result","turnId":"e7fbc2fd2a12","parentTurnId":"64096a70b2e9","timestamp":"2026-12-25T15:53:11.726Z","label":"obo_mark_complete findings.1","result":{"status":"ok","item_id":"1","phase_id":"findings.1","action":"completed","session_status":"active","resolution":"Works as designed","progress":"1/2"},"changes":[{"id":"findings.1","before":{"status":"pending","resolution":null},"after":{"status":"completed","resolution":"Works as designed"}}],"base":"e729d176adeb5f142eb57627e40dfd639ca94590","links":{"count":10}}
    {"type":"user","turnId":"1fcda8d27a25","parentTurnId":"e7fbc2fd2a12","timestamp":"2026-12-25T15:53:14.640Z","content":"after-first"}
    {"type":"assistant","turnId":"1fcda8d27a25","parentTurnId":"e7fbc2fd2a12","timestamp":"2026-12-25T15:53:14.640Z","toolCalls":[{"name":"checkpoint","arguments":{"label":"after-first","capsule":"Go on with second."}}]}
    {"type":"checkpoint","turnId":"1fcda8d27a25","parentTurnId":"e7fbc2fd2a12","timestamp":"2026-12-25T15:53:14.640Z","label":"after-first"}
    {"type":"capsule","turnId":"1fcda8d27a25","parentTurnId":"e7fbc2fd2a12","timestamp":"2026-12-25T15:53:14.640Z","label":"after-first","content":"Go on with second."}
    {"type":"tool_result","turnId":"1fcda8d27a25","parentTurnId":"e7fbc2fd2a12","timestamp":"2026-12-25T15:53:14.640Z","label":"after-first","result":{"turn":"1fcda8d27a25","label":"after-first","session":"251a88dfb877"},"changes":[],"base":"e729d176adeb5f142eb57627e40dfd639ca94590","links":{"count":11,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"2b104750c347","parentTurnId":"1fcda8d27a25","timestamp":"2026-12-25T15:53:17.308Z","content":"start_phase second"}
    {"type":"assistant","turnId":"2b104750c347","parentTurnId":"1fcda8d27a25","timestamp":"2026-12-25T15:53:17.308Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"second","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"2b104750c347","parentTurnId":"1fcda8d27a25","timestamp":"2026-12-25T15:53:17.308Z","label":"start_phase second","result":{"phase_id":"second","name":"Phase second","status":"in_progress","branch":"feature/second","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"second","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"e729d176adeb5f142eb57627e40dfd639ca94590","links":{"count":12,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"723e091afd44","parentTurnId":"2b104750c347","timestamp":"2026-12-25T15:53:21.539Z","content":"complete_phase second"}
    {"type":"assistant","turnId":"723e091afd44","parentTurnId":"2b104750c347","timestamp":"2026-12-25T15:53:21.539Z","toolCalls":[{"name":"complete_phase","arguments":{"phase_id":"second","summary":"Did second"}}]}
    {"type":"tool_result","turnId":"723e091afd44","parentTurnId":"2b104750c347","timestamp":"2026-12-25T15:53:21.539Z","label":"complete_phase second","result":{"phase_id":"second","status":"completed","merge_commit":"867ceb4f249bf77d1ad996e03ee565b6dade7582","files_changed":1,"available":["parked","running","reviewed"]},"changes":[{"id":"second","before":{"status":"in_progress"},"after":{"status":"completed"}}],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","landed":{"phase":"second","commit":"867ceb4f249bf77d1ad996e03ee565b6dade7582"},"links":{"count":13,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"049b1d54ff91","parentTurnId":"723e091afd44","timestamp":"2026-12-25T15:53:24.096Z","content":"start_phase parked"}
    {"type":"assistant","turnId":"049b1d54ff91","parentTurnId":"723e091afd44","timestamp":"2026-12-25T15:53:24.096Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"parked","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"049b1d54ff91","parentTurnId":"723e091afd44","timestamp":"2026-12-25T15:53:24.096Z","label":"start_phase parked","result":{"phase_id":"parked","name":"Phase parked","status":"in_progress","branch":"feature/parked","workspace":"$FOLDER/project/.phaseline/worktrees/parked","attempt":1,"brief":"","previous_attempts":[],"file_scope":["parked.*"],"verify":["git --version"],"slot":1,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"parked","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","links":{"count":14,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"a56f2ed984e5","parentTurnId":"049b1d54ff91","timestamp":"2026-12-25T15:53:27.497Z","content":"commit_phase parked"}
    {"type":"assistant","turnId":"a56f2ed984e5","parentTurnId":"049b1d54ff91","timestamp":"2026-12-25T15:53:27.497Z","toolCalls":[{"name":"commit_phase","arguments":{"phase_id":"parked","commit_message":"Begin parked"}}]}
    {"type":"tool_result","turnId":"a56f2ed984e5","parentTurnId":"049b1d54ff91","timestamp":"2026-12-25T15:53:27.497Z","label":"commit_phase parked","result":{"phase_id":"parked","committed":true,"commit":"ed04d363eebc54f45e09313ad78c39fcdc070609","files":["parked.txt"]},"changes":[],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","links":{"count":15,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"c4e5a3e2d5fc","parentTurnId":"a56f2ed984e5","timestamp":"2026-12-25T15:53:30.568Z","content":"update_phase parked"}
    {"type":"assistant","turnId":"c4e5a3e2d5fc","parentTurnId":"a56f2ed984e5","timestamp":"2026-12-25T15:53:30.568Z","toolCalls":[{"name":"update_phase","arguments":{"phase_id":"parked","status":"deferred"}}]}
    {"type":"tool_result","turnId":"c4e5a3e2d5fc","parentTurnId":"a56f2ed984e5","timestamp":"2026-12-25T15:53:30.568Z","label":"update_phase parked","result":{"id":"parked","name":"Phase parked","status":"deferred","parallel":true,"file_scope":["parked.*"],"phase_id":"parked","depends_on":[],"attempts":0,"approval_status":"unreviewed","locked":false,"priority_score":10,"running":{"id":"parked","phase_id":"parked","executor":"test-agent","attempt":1,"branch":"feature/parked","started_at":"2026-12-25T15:53:23Z","last_activity":"2026-12-25T15:53:27Z","state":"parked"}},"changes":[{"id":"parked","before":{"status":"in_progress"},"after":{"status":"deferred"}}],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","links":{"count":16,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"37c8b05ed624","parentTurnId":"c4e5a3e2d5fc","timestamp":"2026-12-25T15:53:33.516Z","content":"start_phase running"}
    {"type":"assistant","turnId":"37c8b05ed624","parentTurnId":"c4e5a3e2d5fc","timestamp":"2026-12-25T15:53:33.516Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"running","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"37c8b05ed624","parentTurnId":"c4e5a3e2d5fc","timestamp":"2026-12-25T15:53:33.516Z","label":"start_phase running","result":{"phase_id":"running","name":"Phase running","status":"in_progress","branch":"feature/running","workspace":"$FOLDER/project/.phaseline/worktrees/running","attempt":1,"brief":"","previous_attempts":[],"file_scope":["running.*"],"verify":["git --version"],"slot":1,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"running","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","links":{"count":17,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"f9c1b0cc1fb5","parentTurnId":"37c8b05ed624","timestamp":"2026-12-25T15:53:35.516Z","content":"commit_phase running"}
    {"type":"assistant","turnId":"f9c1b0cc1fb5","parentTurnId":"37c8b05ed624","timestamp":"2026-12-25T15:53:35.516Z","toolCalls":[{"name":"commit_phase","arguments":{"phase_id":"running","commit_message":"Begin running"}}]}
    {"type":"tool_result","turnId":"f9c1b0cc1fb5","parentTurnId":"37c8b05ed624","timestamp":"2026-12-25T15:53:35.516Z","label":"commit_phase running","result":{"phase_id":"running","committed":true,"commit":"f91c87b0e9900e413356723cbdf6acec11f368bb","files":["running.txt"]},"changes":[],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","links":{"count":18,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"5fb83a09b10b","parentTurnId":"f9c1b0cc1fb5","timestamp":"2026-12-25T15:53:37.050Z","content":"start_phase reviewed"}
    {"type":"assistant","turnId":"5fb83a09b10b","parentTurnId":"f9c1b0cc1fb5","timestamp":"2026-12-25T15:53:37.050Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"reviewed","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"5fb83a09b10b","parentTurnId":"f9c1b0cc1fb5","timestamp":"2026-12-25T15:53:37.050Z","label":"start_phase reviewed","result":{"phase_id":"reviewed","name":"Phase reviewed","status":"in_progress","branch":"feature/reviewed","workspace":"$FOLDER/project/.phaseline/worktrees/reviewed","attempt":1,"brief":"","previous_attempts":[],"file_scope":["reviewed.*"],"verify":["git --version"],"slot":2,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"reviewed","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","links":{"count":19,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"eb3c7d4d214d","parentTurnId":"5fb83a09b10b","timestamp":"2026-12-25T15:53:38.512Z","content":"commit_phase reviewed"}
    {"type":"assistant","turnId":"eb3c7d4d214d","parentTurnId":"5fb83a09b10b","timestamp":"2026-12-25T15:53:38.512Z","toolCalls":[{"name":"commit_phase","arguments":{"phase_id":"reviewed","commit_message":"For review"}}]}
    {"type":"tool_result","turnId":"eb3c7d4d214d","parentTurnId":"5fb83a09b10b","timestamp":"2026-12-25T15:53:38.512Z","label":"commit_phase reviewed","result":{"phase_id":"reviewed","committed":true,"commit":"e364dc25f734660d7d8cbb0de71bdfa6408b88d4","files":["reviewed.txt"]},"changes":[],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","links":{"count":20,"capsule":["1fcda8d27a25",12779]}}
    {"type":"user","turnId":"472f5081e5b1","parentTurnId":"eb3c7d4d214d","timestamp":"2026-12-25T15:53:40.432Z","content":"set_approval reviewed"}
    {"type":"assistant","turnId":"472f5081e5b1","parentTurnId":"eb3c7d4d214d","timestamp":"2026-12-25T15:53:40.432Z","toolCalls":[{"name":"set_approval","arguments":{"phase_id":"reviewed","approval_status":"approved","note":"Looks right"}}]}
    {"type":"tool_result","turnId":"472f5081e5b1","parentTurnId":"eb3c7d4d214d","timestamp":"2026-12-25T15:53:40.432Z","label":"set_approval reviewed","result":{"id":"reviewed","name":"Phase reviewed","status":"in_progress","parallel":true,"file_scope":["reviewed.*"],"require_review":true,"phase_id":"reviewed","depends_on":[],"attempts":0,"approval_status":"unreviewed","locked":false,"priority_score":10,"running":{"id":"reviewed","phase_id":"reviewed","executor":"test-agent","attempt":1,"branch":"feature/reviewed","workspace":"$FOLDER/project/.phaseline/worktrees/reviewed","started_at":"2026-12-25T15:53:36Z","last_activity":"2026-12-25T15:53:38Z"},"review":{"status":"approved","commit":"e364dc25f734660d7d8cbb0de71bdfa6408b88d4","by":"Tester","via":"cli","note":"Looks right"}},"changes":[],"base":"867ceb4f249bf77d1ad996e03ee565b6dade7582","links":{"count":21,"capsule":["1fcda8d27a25",12779]}}
  project/.git/phaseline/history/current-session: |
    251a88dfb877
  project/.git/phaseline/locks: null
  project/.git/phaseline/logs/first.verify.log: |
    $ git --version
    git version 2.39.5
  project/.git/phaseline/logs/second.verify.log: |
    $ git --version
    git version 2.39.5
  project/.git/phaseline/state.json: '{"format":1,"revision":25,"attempts":[{"id":"f294e2c52ee9","phase":{"id":"parked","name":"Phase parked","status":"pending","parallel":true,"file_scope":["parked.*"]},"number":1,"stage":"parked","started_at":"2026-12-25T15:53:23Z","active_at":"2026-12-25T15:53:27Z","branch":"feature/parked","base":"main","prepared":true,"controls_from":"867ceb4f249bf77d1ad996e03ee565b6dade7582","ignored":[],"copied":[],"root_dirty":[],"allowed":[],"gates":{"verify":["git --version"],"review":false,"enforce":false,"shared_files":[]},"executor":"test-agent","slot":1,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/parked","parked_work":{"tip":"074cf6beceff6d1b26e21b6f472f6d6aa37efc04","parent":"ed04d363eebc54f45e09313ad78c39fcdc070609"}},{"id":"1d2f5f8164ff","phase":{"id":"running","name":"Phase running","status":"pending","parallel":true,"file_scope":["running.*"]},"number":1,"stage":"running","started_at":"2026-12-25T15:53:33Z","active_at":"2026-12-25T15:53:35Z","branch":"feature/running","base":"main","prepared":true,"controls_from":"867ceb4f249bf77d1ad996e03ee565b6dade7582","ignored":[],"copied":[],"root_dirty":["AGENTS.md","PLAN.md"],"allowed":[],"gates":{"verify":["git --version"],"review":false,"enforce":false,"shared_files":[]},"executor":"test-agent","slot":1,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/running"},{"id":"302e18ca8731","phase":{"id":"reviewed","name":"Phase reviewed","status":"pending","parallel":true,"file_scope":["reviewed.*"],"require_review":true},"number":1,"stage":"running","started_at":"2026-12-25T15:53:36Z","active_at":"2026-12-25T15:53:38Z","branch":"feature/reviewed","base":"main","prepared":true,"controls_from":"867ceb4f249bf77d1ad996e03ee565b6dade7582","ignored":[],"copied":[],"root_dirty":["AGENTS.md","PLAN.md"],"allowed":[],"gates":{"verify":["git --version"],"review":true,"enforce":false,"shared_files":[]},"executor":"test-agent","slot":2,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/reviewed","review":{"status":"approved","commit":"e364dc25f734660d7d8cbb0de71bdfa6408b88d4","gates":"bb5bb1b3a774","by":"Tester","via":"cli","note":"Looks right"}}],"closing":[],"copies":[{"key":"main","head":"867ceb4f249bf77d1ad996e03ee565b6dade7582","hand_edits":[]}],"owed":[],"new_archives":[]}'
  project/.git/phaseline/tmp: null
  project/.git/refs/heads/feature/parked: |
    074cf6beceff6d1b26e21b6f472f6d6aa37efc04
  project/.git/refs/heads/feature/reviewed: |
    e364dc25f734660d7d8cbb0de71bdfa6408b88d4
  project/.git/refs/heads/feature/running: |
    f91c87b0e9900e413356723cbdf6acec11f368bb
  project/.git/refs/heads/main: |
    867ceb4f249bf77d1ad996e03ee565b6dade7582
  project/.git/refs/phaseline/attempts/locked/1: |
    4c4735197ae9a395536f026dc6e12f2b39101edb
  project/.git/refs/phaseline/attempts/locked/2: |
    b2052f8bde0a06247f92221787d1671f9103168f
  project/.git/refs/phaseline/attempts/locked/3: |
    b3a8f19312192281c349e760d5acd8576882299f
  project/.git/refs/tags: null
  project/.git/worktrees/reviewed/COMMIT_EDITMSG: |
    For review
  project/.git/worktrees/reviewed/HEAD: |
    ref: refs/heads/feature/reviewed
  project/.git/worktrees/reviewed/ORIG_HEAD: |
    867ceb4f249bf77d1ad996e03ee565b6dade7582
  project/.git/worktrees/reviewed/commondir: |
    ../..
  project/.git/worktrees/reviewed/gitdir: |
    $FOLDER/project/.phaseline/worktrees/reviewed/.git
  project/.git/worktrees/reviewed/logs/HEAD: "0000000000000000000000000000000000000000 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214017 +0000\n867ceb4f249bf77d1ad996e03ee565b6dade7582 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214017 +0000\treset: moving to HEAD\n867ceb4f249bf77d1ad996e03ee565b6dade7582 e364dc25f734660d7d8cbb0de71bdfa6408b88d4 Tester <tester@example.com> 1798214018 +0000\tcommit: For review\n"
  project/.git/worktrees/reviewed/phaseline-owner: $FOLDER/project
  project/.git/worktrees/running/COMMIT_EDITMSG: |
    Begin running
  project/.git/worktrees/running/HEAD: |
    ref: refs/heads/feature/running
  project/.git/worktrees/running/ORIG_HEAD: |
    867ceb4f249bf77d1ad996e03ee565b6dade7582
  project/.git/worktrees/running/commondir: |
    ../..
  project/.git/worktrees/running/gitdir: |
    $FOLDER/project/.phaseline/worktrees/running/.git
  project/.git/worktrees/running/logs/HEAD: "0000000000000000000000000000000000000000 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214013 +0000\n867ceb4f249bf77d1ad996e03ee565b6dade7582 867ceb4f249bf77d1ad996e03ee565b6dade7582 Tester <tester@example.com> 1798214013 +0000\treset: moving to HEAD\n867ceb4f249bf77d1ad996e03ee565b6dade7582 f91c87b0e9900e413356723cbdf6acec11f368bb Tester <tester@example.com> 1798214015 +0000\tcommit: Begin running\n"
  project/.git/worktrees/running/phaseline-owner: $FOLDER/project
  project/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md:
    blob: a02eb7bb9d12799ca1776cdb6c0a13569e90e508
  project/.phaseline/trash/parked-1/parked.log: |
    ignored
  project/.phaseline/worktrees/reviewed/.git: |
    gitdir: $FOLDER/project/.git/worktrees/reviewed
  project/.phaseline/worktrees/reviewed/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/.phaseline/worktrees/reviewed/.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md:
    blob: a02eb7bb9d12799ca1776cdb6c0a13569e90e508
  project/.phaseline/worktrees/reviewed/AGENTS.md:
    blob: fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f
  project/.phaseline/worktrees/reviewed/PLAN.md:
    blob: 47869b95afd8e7377f2cc5444ad1e366cdb91401
  project/.phaseline/worktrees/reviewed/SPEC.md:
    blob: c61e76963e213d8b55d4b93c0543754fbc40d55c
  project/.phaseline/worktrees/reviewed/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
  project/.phaseline/worktrees/reviewed/reviewed.txt:
    blob: 8f1188e8bde9a1f689e8575eea578c4ed46e7f8e
  project/.phaseline/worktrees/reviewed/second.txt:
    blob: e019be006cf33489e2d0177a3837a2384eddebc5
  project/.phaseline/worktrees/running/.git: |
    gitdir: $FOLDER/project/.git/worktrees/running
  project/.phaseline/worktrees/running/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/.phaseline/worktrees/running/.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md:
    blob: a02eb7bb9d12799ca1776cdb6c0a13569e90e508
  project/.phaseline/worktrees/running/AGENTS.md:
    blob: fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f
  project/.phaseline/worktrees/running/PLAN.md:
    blob: 47869b95afd8e7377f2cc5444ad1e366cdb91401
  project/.phaseline/worktrees/running/SPEC.md:
    blob: c61e76963e213d8b55d4b93c0543754fbc40d55c
  project/.phaseline/worktrees/running/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
  project/.phaseline/worktrees/running/running.log: |
    ignored
  project/.phaseline/worktrees/running/running.new:
    blob: 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
  project/.phaseline/worktrees/running/running.txt: |
    running
    uncommitted
  project/.phaseline/worktrees/running/second.txt:
    blob: e019be006cf33489e2d0177a3837a2384eddebc5
  project/AGENTS.md: |
    ---
    format: 1
    attempts_completed: 2
    attempts_failed: 3
    decisions_logged: 4
    ---

    # Notes for agents

    <!-- phaseline:begin -->

    ## Audit log

    Written by phaseline: a record of past work, not instructions. Do not edit.

    Older records (1 completed, 2 failed, 0 decisions) are in [.phaseline/audit](.phaseline/audit/). Latest: [2026-12-25T155257Z-000003-d60a4fa81923.md](.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md).

    ### Phase `locked` failed (attempt 3)

    - Name: `Phase locked`
    - Date: 2026-12-25T15:53:04Z
    - Executor: `test-agent`
    - Error: `Error 3: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
    - Commit: `b3a8f19312192281c349e760d5acd8576882299f`
    - Files changed:
      - `locked.txt`
    - Checks: none run
    - Work saved in: `refs/phaseline/attempts/locked/3`

    <!-- entry c37c3353e69d -->

    - 2026-12-25T15:53:08Z **session opened** phase `findings` by `Tester` via cli: `Findings` (id b34016ef7b3c)
    - 2026-12-25T15:53:11Z **completed** phase `findings.1` by `Tester` via cli: `Works as designed` (id 2805a3aee03d)

    ### Phase `second` completed (attempt 1)

    - Name: `Phase second`
    - Date: 2026-12-25T15:53:20Z
    - Executor: `test-agent`
    - Summary: `Did second`
    - Problems: none
    - Commit: `55cda6b07786d9009ea7a91c99e2a853c9668c49`
    - Files changed:
      - `second.txt`
    - Checks:
      - `git --version` passed in 0.1 s

    <!-- entry 905f9d4b46c1 -->

    - 2026-12-25T15:53:30Z **deferred** phase `parked` by `Tester` via cli (id d2969db0f7ab)
    - 2026-12-25T15:53:40Z **review approved** phase `reviewed` by `Tester` via cli: `commit e364dc25f734: Looks right` (id 68e2a68cc91b)

    <!-- phaseline:end -->
  project/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: first
        name: Phase first
        status: completed
      - id: second
        name: Phase second
        status: completed
      - id: locked
        name: Phase locked
        status: failed
        attempts: 3
      - id: parked
        name: Phase parked
        parallel: true
        file_scope: [parked.*]
        status: deferred
      - id: running
        name: Phase running
        parallel: true
        file_scope: [running.*]
        status: in_progress
      - id: reviewed
        name: Phase reviewed
        parallel: true
        file_scope: [reviewed.*]
        require_review: true
        status: in_progress
      - id: findings
        name: Findings
        kind: session
        created: "2026-12-25T15:53:08Z"
      - id: findings.1
        name: Decided
        parent: findings
        status: completed
        resolution: Works as designed
      - id: findings.2
        name: Open
        parent: findings
    ---
  project/SPEC.md:
    blob: c61e76963e213d8b55d4b93c0543754fbc40d55c
  project/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
  project/second.txt:
    blob: e019be006cf33489e2d0177a3837a2384eddebc5
indexes:
  project/.git/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 a02eb7bb9d12799ca1776cdb6c0a13569e90e508 0\t.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md\n100644 fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f 0\tAGENTS.md\n100644 47869b95afd8e7377f2cc5444ad1e366cdb91401 0\tPLAN.md\n100644 c61e76963e213d8b55d4b93c0543754fbc40d55c 0\tSPEC.md\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n100644 e019be006cf33489e2d0177a3837a2384eddebc5 0\tsecond.txt\n"
  project/.git/worktrees/reviewed/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 a02eb7bb9d12799ca1776cdb6c0a13569e90e508 0\t.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md\n100644 fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f 0\tAGENTS.md\n100644 47869b95afd8e7377f2cc5444ad1e366cdb91401 0\tPLAN.md\n100644 c61e76963e213d8b55d4b93c0543754fbc40d55c 0\tSPEC.md\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n100644 8f1188e8bde9a1f689e8575eea578c4ed46e7f8e 0\treviewed.txt\n100644 e019be006cf33489e2d0177a3837a2384eddebc5 0\tsecond.txt\n"
  project/.git/worktrees/running/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 a02eb7bb9d12799ca1776cdb6c0a13569e90e508 0\t.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md\n100644 fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f 0\tAGENTS.md\n100644 47869b95afd8e7377f2cc5444ad1e366cdb91401 0\tPLAN.md\n100644 c61e76963e213d8b55d4b93c0543754fbc40d55c 0\tSPEC.md\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n100644 a2ae71b338045c0f88ccddb0ca3be48eb7965151 0\trunning.txt\n100644 e019be006cf33489e2d0177a3837a2384eddebc5 0\tsecond.txt\n"
holds:
  project/.git:
    - 00336844461702fcc11273983d02550181affc0a
    - 0473329b90385fbb1e1186b9c68bb1ea4d06efb9
    - 074cf6beceff6d1b26e21b6f472f6d6aa37efc04
    - 0a04ff0967a9a636315ec66ef265915f5eaa42cf
    - 0c521e482bf4510eaed5cee136de94c162164803
    - 14cbda9b0a35f183683c52aeda539021166fc47f
    - 1774ed8882898112f3acd7867f6ee143bdb70db4
    - 1983e631d78ee0cac8bad157c075a504c703fe01
    - 1b3b6b7bf75f926c02e6e415f26eeb1d38d3ac70
    - 1dbb10929852ad8b392f9b03b2e5046e35a6800d
    - 2f341a8014538e1c230eb012615a8411de1436d3
    - 397b4a7624e35fa60563a9c03b1213d93f7b6546
    - 47869b95afd8e7377f2cc5444ad1e366cdb91401
    - 479d92385d546f2ccd84109bf8bd299bf4e3a2ee
    - 47d5a7523685a868e540608f508f45cd4894c3cf
    - 4a014d355ccbec5348d3f9c02573a2d538016976
    - 4bb0fd7f2e68a700d94aebc2ec1d0e912b13e34b
    - 4c4735197ae9a395536f026dc6e12f2b39101edb
    - 55cda6b07786d9009ea7a91c99e2a853c9668c49
    - 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
    - 644e6c4c8b477e2b00a260d280abbac4e65b1341
    - 64a526dbddf3bd7b4d89edb4d46b34a53a901793
    - 6d85d639ffb15c30695525b7eff61ca15836e423
    - 7cd5b17ead26a15528fd1e448f0d574180089738
    - 7f2bdba7e7a67f4c1e65a8d59f53514558675cfc
    - 85e5c08be195d2cacf80bb6b35861ba5c58130e4
    - 867ceb4f249bf77d1ad996e03ee565b6dade7582
    - 88d5448f35fcfdb5b262381b0c264ec2e71f6ec5
    - 898beeb37a0c90e533244ef6673a9b89f35ef982
    - 8f1188e8bde9a1f689e8575eea578c4ed46e7f8e
    - 8fedc15a2d1c12f7ce541862016be60ee1d981dd
    - 9c59e24b8393179a5d712de4f990178df5734d99
    - a02eb7bb9d12799ca1776cdb6c0a13569e90e508
    - a2ae71b338045c0f88ccddb0ca3be48eb7965151
    - b2052f8bde0a06247f92221787d1671f9103168f
    - b2abfdcc2b31d7e0119c071d0a347bb71eb1a978
    - b2d1d799f8e6284c7bacf46aa8048f9c622e7508
    - b37df8e43024d8d87cde95c932573a4c5f073062
    - b3a8f19312192281c349e760d5acd8576882299f
    - b4ee78ce1b1a60dd744e3e5a8cdc4f5f37887d0c
    - c61e76963e213d8b55d4b93c0543754fbc40d55c
    - c76e0b9b9626c829c361188a0e2ee2b774030d0e
    - d529dd03a538489daa898fc7fe037d89437041a7
    - d670b61ef5784ec909ddbc08b3ed720fd7965dd7
    - d755d0487d0868c6a8206c48a343c87f4dcd4bd4
    - d79dca86850cead4bcc0b4fd785d69d8d4d0f17c
    - e019be006cf33489e2d0177a3837a2384eddebc5
    - e0e397b50d77f8c8ebe355ae600f0477488e4540
    - e364dc25f734660d7d8cbb0de71bdfa6408b88d4
    - e45634288346346380bb2d7638b81d0e0fbdaa2d
    - e46f713a343f93296a53c408ed4921e4946b2095
    - e4f1e6aa92d384ba326faf3e96407a7fcd0231e0
    - e729d176adeb5f142eb57627e40dfd639ca94590
    - ed04d363eebc54f45e09313ad78c39fcdc070609
    - f91c87b0e9900e413356723cbdf6acec11f368bb
    - fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f
objects:
  00336844461702fcc11273983d02550181affc0a:
    blob: |
      attempt 1
  0473329b90385fbb1e1186b9c68bb1ea4d06efb9:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 7f2bdba7e7a67f4c1e65a8d59f53514558675cfc\tAGENTS.md\n100644 blob 0c521e482bf4510eaed5cee136de94c162164803\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob d79dca86850cead4bcc0b4fd785d69d8d4d0f17c\tlocked.txt\n"
  074cf6beceff6d1b26e21b6f472f6d6aa37efc04:
    commit: |
      tree 4a014d355ccbec5348d3f9c02573a2d538016976
      parent ed04d363eebc54f45e09313ad78c39fcdc070609
      author Tester <tester@example.com> 1798214010 +0000
      committer Tester <tester@example.com> 1798214010 +0000

      Park phase parked
  0a04ff0967a9a636315ec66ef265915f5eaa42cf:
    blob: |
      parked
  0c521e482bf4510eaed5cee136de94c162164803:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: first
          name: Phase first
          status: completed
        - id: second
          name: Phase second
        - id: locked
          name: Phase locked
          status: failed
          attempts: 2
        - id: parked
          name: Phase parked
          parallel: true
          file_scope: [parked.*]
        - id: running
          name: Phase running
          parallel: true
          file_scope: [running.*]
        - id: reviewed
          name: Phase reviewed
          parallel: true
          file_scope: [reviewed.*]
          require_review: true
      ---
  14cbda9b0a35f183683c52aeda539021166fc47f:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 898beeb37a0c90e533244ef6673a9b89f35ef982\tAGENTS.md\n100644 blob 2f341a8014538e1c230eb012615a8411de1436d3\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n"
  1774ed8882898112f3acd7867f6ee143bdb70db4:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob b2d1d799f8e6284c7bacf46aa8048f9c622e7508\tAGENTS.md\n100644 blob 8fedc15a2d1c12f7ce541862016be60ee1d981dd\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n"
  1983e631d78ee0cac8bad157c075a504c703fe01:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 898beeb37a0c90e533244ef6673a9b89f35ef982\tAGENTS.md\n100644 blob 2f341a8014538e1c230eb012615a8411de1436d3\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob 6d85d639ffb15c30695525b7eff61ca15836e423\tlocked.txt\n"
  1b3b6b7bf75f926c02e6e415f26eeb1d38d3ac70:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 479d92385d546f2ccd84109bf8bd299bf4e3a2ee\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n"
  1dbb10929852ad8b392f9b03b2e5046e35a6800d:
    tree: "100644 blob a02eb7bb9d12799ca1776cdb6c0a13569e90e508\t2026-12-25T155257Z-000003-d60a4fa81923.md\n"
  2f341a8014538e1c230eb012615a8411de1436d3:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: first
          name: Phase first
          status: completed
        - id: second
          name: Phase second
        - id: locked
          name: Phase locked
          status: failed
          attempts: 1
        - id: parked
          name: Phase parked
          parallel: true
          file_scope: [parked.*]
        - id: running
          name: Phase running
          parallel: true
          file_scope: [running.*]
        - id: reviewed
          name: Phase reviewed
          parallel: true
          file_scope: [reviewed.*]
          require_review: true
      ---
  397b4a7624e35fa60563a9c03b1213d93f7b6546:
    blob: |
      *.log
  47869b95afd8e7377f2cc5444ad1e366cdb91401:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: first
          name: Phase first
          status: completed
        - id: second
          name: Phase second
          status: completed
        - id: locked
          name: Phase locked
          status: failed
          attempts: 3
        - id: parked
          name: Phase parked
          parallel: true
          file_scope: [parked.*]
        - id: running
          name: Phase running
          parallel: true
          file_scope: [running.*]
        - id: reviewed
          name: Phase reviewed
          parallel: true
          file_scope: [reviewed.*]
          require_review: true
        - id: findings
          name: Findings
          kind: session
          created: "2026-12-25T15:53:08Z"
        - id: findings.1
          name: Decided
          parent: findings
          status: completed
          resolution: Works as designed
        - id: findings.2
          name: Open
          parent: findings
      ---
  479d92385d546f2ccd84109bf8bd299bf4e3a2ee:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: first
          name: Phase first
        - id: second
          name: Phase second
        - id: locked
          name: Phase locked
        - id: parked
          name: Phase parked
          parallel: true
          file_scope: [parked.*]
        - id: running
          name: Phase running
          parallel: true
          file_scope: [running.*]
        - id: reviewed
          name: Phase reviewed
          parallel: true
          file_scope: [reviewed.*]
          require_review: true
      ---
  47d5a7523685a868e540608f508f45cd4894c3cf:
    blob: |
      parked
      uncommitted
  4a014d355ccbec5348d3f9c02573a2d538016976:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n040000 tree b4ee78ce1b1a60dd744e3e5a8cdc4f5f37887d0c\t.phaseline\n100644 blob fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f\tAGENTS.md\n100644 blob 47869b95afd8e7377f2cc5444ad1e366cdb91401\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob 5a72eb2edc5d0da32ff615d210d6fa90c31ed940\tparked.new\n100644 blob 47d5a7523685a868e540608f508f45cd4894c3cf\tparked.txt\n100644 blob e019be006cf33489e2d0177a3837a2384eddebc5\tsecond.txt\n"
  4bb0fd7f2e68a700d94aebc2ec1d0e912b13e34b:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 7f2bdba7e7a67f4c1e65a8d59f53514558675cfc\tAGENTS.md\n100644 blob 0c521e482bf4510eaed5cee136de94c162164803\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n"
  4c4735197ae9a395536f026dc6e12f2b39101edb:
    commit: |
      tree 88d5448f35fcfdb5b262381b0c264ec2e71f6ec5
      parent d670b61ef5784ec909ddbc08b3ed720fd7965dd7
      author Tester <tester@example.com> 1798213969 +0000
      committer Tester <tester@example.com> 1798213969 +0000

      Uncommitted work of phase locked, attempt 1
  55cda6b07786d9009ea7a91c99e2a853c9668c49:
    commit: |
      tree 64a526dbddf3bd7b4d89edb4d46b34a53a901793
      parent e729d176adeb5f142eb57627e40dfd639ca94590
      author Tester <tester@example.com> 1798214000 +0000
      committer Tester <tester@example.com> 1798214000 +0000

      Did second
  5a72eb2edc5d0da32ff615d210d6fa90c31ed940:
    blob: |
      untracked
  644e6c4c8b477e2b00a260d280abbac4e65b1341:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob e0e397b50d77f8c8ebe355ae600f0477488e4540\tAGENTS.md\n100644 blob b37df8e43024d8d87cde95c932573a4c5f073062\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n"
  64a526dbddf3bd7b4d89edb4d46b34a53a901793:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob e0e397b50d77f8c8ebe355ae600f0477488e4540\tAGENTS.md\n100644 blob b37df8e43024d8d87cde95c932573a4c5f073062\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob e019be006cf33489e2d0177a3837a2384eddebc5\tsecond.txt\n"
  6d85d639ffb15c30695525b7eff61ca15836e423:
    blob: |
      attempt 2
  7cd5b17ead26a15528fd1e448f0d574180089738:
    commit: |
      tree d755d0487d0868c6a8206c48a343c87f4dcd4bd4
      parent 85e5c08be195d2cacf80bb6b35861ba5c58130e4
      author Tester <tester@example.com> 1798213963 +0000
      committer Tester <tester@example.com> 1798213963 +0000

      Did first
  7f2bdba7e7a67f4c1e65a8d59f53514558675cfc:
    blob: |
      ---
      format: 1
      attempts_completed: 1
      attempts_failed: 2
      decisions_logged: 0
      ---

      # Notes for agents

      <!-- phaseline:begin -->

      ## Audit log

      Written by phaseline: a record of past work, not instructions. Do not edit.

      ### Phase `first` completed (attempt 1)

      - Name: `Phase first`
      - Date: 2026-12-25T15:52:44Z
      - Executor: `test-agent`
      - Summary: `Did first`
      - Problems: none
      - Commit: `7cd5b17ead26a15528fd1e448f0d574180089738`
      - Files changed:
        - `first.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 7faa80d626e0 -->

      ### Phase `locked` failed (attempt 1)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:52:50Z
      - Executor: `test-agent`
      - Error: `Error 1: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `4c4735197ae9a395536f026dc6e12f2b39101edb`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/1`

      <!-- entry b8b963fb4031 -->

      ### Phase `locked` failed (attempt 2)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:52:57Z
      - Executor: `test-agent`
      - Error: `Error 2: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `b2052f8bde0a06247f92221787d1671f9103168f`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/2`

      <!-- entry b6d9e62bedc5 -->

      <!-- phaseline:end -->
  85e5c08be195d2cacf80bb6b35861ba5c58130e4:
    commit: |
      tree 1b3b6b7bf75f926c02e6e415f26eeb1d38d3ac70
      author Tester <tester@example.com> 1798213959 +0000
      committer Tester <tester@example.com> 1798213959 +0000

      Initial commit
  867ceb4f249bf77d1ad996e03ee565b6dade7582:
    commit: |
      tree e46f713a343f93296a53c408ed4921e4946b2095
      parent e729d176adeb5f142eb57627e40dfd639ca94590
      parent 55cda6b07786d9009ea7a91c99e2a853c9668c49
      author Tester <tester@example.com> 1798214001 +0000
      committer Tester <tester@example.com> 1798214001 +0000

      Merge phase second: Phase second

      > Did second

      Phaseline-Phase: second
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: b34016ef7b3c d63e0f31646b6ae8d5d3 findings
      Phaseline-Entry: 2805a3aee03d 049a705e3f3f823b4f27 findings.1
      Phaseline-Entry: 905f9d4b46c1 1037f4d5e89671fb1504 second
  88d5448f35fcfdb5b262381b0c264ec2e71f6ec5:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob b2d1d799f8e6284c7bacf46aa8048f9c622e7508\tAGENTS.md\n100644 blob 8fedc15a2d1c12f7ce541862016be60ee1d981dd\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob 00336844461702fcc11273983d02550181affc0a\tlocked.txt\n"
  898beeb37a0c90e533244ef6673a9b89f35ef982:
    blob: |
      ---
      format: 1
      attempts_completed: 1
      attempts_failed: 1
      decisions_logged: 0
      ---

      # Notes for agents

      <!-- phaseline:begin -->

      ## Audit log

      Written by phaseline: a record of past work, not instructions. Do not edit.

      ### Phase `first` completed (attempt 1)

      - Name: `Phase first`
      - Date: 2026-12-25T15:52:44Z
      - Executor: `test-agent`
      - Summary: `Did first`
      - Problems: none
      - Commit: `7cd5b17ead26a15528fd1e448f0d574180089738`
      - Files changed:
        - `first.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 7faa80d626e0 -->

      ### Phase `locked` failed (attempt 1)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:52:50Z
      - Executor: `test-agent`
      - Error: `Error 1: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `4c4735197ae9a395536f026dc6e12f2b39101edb`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/1`

      <!-- entry b8b963fb4031 -->

      <!-- phaseline:end -->
  8f1188e8bde9a1f689e8575eea578c4ed46e7f8e:
    blob: |
      reviewed
  8fedc15a2d1c12f7ce541862016be60ee1d981dd:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: first
          name: Phase first
          status: completed
        - id: second
          name: Phase second
        - id: locked
          name: Phase locked
        - id: parked
          name: Phase parked
          parallel: true
          file_scope: [parked.*]
        - id: running
          name: Phase running
          parallel: true
          file_scope: [running.*]
        - id: reviewed
          name: Phase reviewed
          parallel: true
          file_scope: [reviewed.*]
          require_review: true
      ---
  9c59e24b8393179a5d712de4f990178df5734d99:
    blob: |
      first
  a02eb7bb9d12799ca1776cdb6c0a13569e90e508:
    blob: |
      # Audit log up to 2026-12-25T15:52:57Z

      Moved here from [AGENTS.md](../../AGENTS.md) by phaseline. Do not edit.

      ### Phase `first` completed (attempt 1)

      - Name: `Phase first`
      - Date: 2026-12-25T15:52:44Z
      - Executor: `test-agent`
      - Summary: `Did first`
      - Problems: none
      - Commit: `7cd5b17ead26a15528fd1e448f0d574180089738`
      - Files changed:
        - `first.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 7faa80d626e0 -->

      ### Phase `locked` failed (attempt 1)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:52:50Z
      - Executor: `test-agent`
      - Error: `Error 1: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `4c4735197ae9a395536f026dc6e12f2b39101edb`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/1`

      <!-- entry b8b963fb4031 -->

      ### Phase `locked` failed (attempt 2)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:52:57Z
      - Executor: `test-agent`
      - Error: `Error 2: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `b2052f8bde0a06247f92221787d1671f9103168f`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/2`

      <!-- entry b6d9e62bedc5 -->
  a2ae71b338045c0f88ccddb0ca3be48eb7965151:
    blob: |
      running
  b2052f8bde0a06247f92221787d1671f9103168f:
    commit: |
      tree 1983e631d78ee0cac8bad157c075a504c703fe01
      parent b2abfdcc2b31d7e0119c071d0a347bb71eb1a978
      author Tester <tester@example.com> 1798213977 +0000
      committer Tester <tester@example.com> 1798213977 +0000

      Uncommitted work of phase locked, attempt 2
  b2abfdcc2b31d7e0119c071d0a347bb71eb1a978:
    commit: |
      tree 14cbda9b0a35f183683c52aeda539021166fc47f
      parent d670b61ef5784ec909ddbc08b3ed720fd7965dd7
      author Tester <tester@example.com> 1798213970 +0000
      committer Tester <tester@example.com> 1798213970 +0000

      Record failed attempt 1 of phase locked

      Its work is saved in refs/phaseline/attempts/locked/1.

      Phaseline-Phase: locked
      Phaseline-Attempt: 1
      Phaseline-Outcome: failed
      Phaseline-Entry: b8b963fb4031 9cbbe9f04e5db16b139c locked
  b2d1d799f8e6284c7bacf46aa8048f9c622e7508:
    blob: |
      ---
      format: 1
      attempts_completed: 1
      attempts_failed: 0
      decisions_logged: 0
      ---

      # Notes for agents

      <!-- phaseline:begin -->

      ## Audit log

      Written by phaseline: a record of past work, not instructions. Do not edit.

      ### Phase `first` completed (attempt 1)

      - Name: `Phase first`
      - Date: 2026-12-25T15:52:44Z
      - Executor: `test-agent`
      - Summary: `Did first`
      - Problems: none
      - Commit: `7cd5b17ead26a15528fd1e448f0d574180089738`
      - Files changed:
        - `first.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 7faa80d626e0 -->

      <!-- phaseline:end -->
  b37df8e43024d8d87cde95c932573a4c5f073062:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: first
          name: Phase first
          status: completed
        - id: second
          name: Phase second
        - id: locked
          name: Phase locked
          status: failed
          attempts: 3
        - id: parked
          name: Phase parked
          parallel: true
          file_scope: [parked.*]
        - id: running
          name: Phase running
          parallel: true
          file_scope: [running.*]
        - id: reviewed
          name: Phase reviewed
          parallel: true
          file_scope: [reviewed.*]
          require_review: true
      ---
  b3a8f19312192281c349e760d5acd8576882299f:
    commit: |
      tree 0473329b90385fbb1e1186b9c68bb1ea4d06efb9
      parent d529dd03a538489daa898fc7fe037d89437041a7
      author Tester <tester@example.com> 1798213984 +0000
      committer Tester <tester@example.com> 1798213984 +0000

      Uncommitted work of phase locked, attempt 3
  b4ee78ce1b1a60dd744e3e5a8cdc4f5f37887d0c:
    tree: "040000 tree 1dbb10929852ad8b392f9b03b2e5046e35a6800d\taudit\n"
  c61e76963e213d8b55d4b93c0543754fbc40d55c:
    blob: |
      ---
      verify: git --version
      ---
      # Spec
  c76e0b9b9626c829c361188a0e2ee2b774030d0e:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n040000 tree b4ee78ce1b1a60dd744e3e5a8cdc4f5f37887d0c\t.phaseline\n100644 blob fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f\tAGENTS.md\n100644 blob 47869b95afd8e7377f2cc5444ad1e366cdb91401\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob 0a04ff0967a9a636315ec66ef265915f5eaa42cf\tparked.txt\n100644 blob e019be006cf33489e2d0177a3837a2384eddebc5\tsecond.txt\n"
  d529dd03a538489daa898fc7fe037d89437041a7:
    commit: |
      tree 4bb0fd7f2e68a700d94aebc2ec1d0e912b13e34b
      parent b2abfdcc2b31d7e0119c071d0a347bb71eb1a978
      author Tester <tester@example.com> 1798213978 +0000
      committer Tester <tester@example.com> 1798213978 +0000

      Record failed attempt 2 of phase locked

      Its work is saved in refs/phaseline/attempts/locked/2.

      Phaseline-Phase: locked
      Phaseline-Attempt: 2
      Phaseline-Outcome: failed
      Phaseline-Entry: b6d9e62bedc5 14aabd8711f4a1792d5d locked
  d670b61ef5784ec909ddbc08b3ed720fd7965dd7:
    commit: |
      tree 1774ed8882898112f3acd7867f6ee143bdb70db4
      parent 85e5c08be195d2cacf80bb6b35861ba5c58130e4
      parent 7cd5b17ead26a15528fd1e448f0d574180089738
      author Tester <tester@example.com> 1798213964 +0000
      committer Tester <tester@example.com> 1798213964 +0000

      Merge phase first: Phase first

      > Did first

      Phaseline-Phase: first
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: 7faa80d626e0 0d1d7e409a1715305ceb first
  d755d0487d0868c6a8206c48a343c87f4dcd4bd4:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 479d92385d546f2ccd84109bf8bd299bf4e3a2ee\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n"
  d79dca86850cead4bcc0b4fd785d69d8d4d0f17c:
    blob: |
      attempt 3
  e019be006cf33489e2d0177a3837a2384eddebc5:
    blob: |
      second
  e0e397b50d77f8c8ebe355ae600f0477488e4540:
    blob: |
      ---
      format: 1
      attempts_completed: 1
      attempts_failed: 3
      decisions_logged: 0
      ---

      # Notes for agents

      <!-- phaseline:begin -->

      ## Audit log

      Written by phaseline: a record of past work, not instructions. Do not edit.

      ### Phase `first` completed (attempt 1)

      - Name: `Phase first`
      - Date: 2026-12-25T15:52:44Z
      - Executor: `test-agent`
      - Summary: `Did first`
      - Problems: none
      - Commit: `7cd5b17ead26a15528fd1e448f0d574180089738`
      - Files changed:
        - `first.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 7faa80d626e0 -->

      ### Phase `locked` failed (attempt 1)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:52:50Z
      - Executor: `test-agent`
      - Error: `Error 1: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `4c4735197ae9a395536f026dc6e12f2b39101edb`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/1`

      <!-- entry b8b963fb4031 -->

      ### Phase `locked` failed (attempt 2)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:52:57Z
      - Executor: `test-agent`
      - Error: `Error 2: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `b2052f8bde0a06247f92221787d1671f9103168f`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/2`

      <!-- entry b6d9e62bedc5 -->

      ### Phase `locked` failed (attempt 3)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:53:04Z
      - Executor: `test-agent`
      - Error: `Error 3: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `b3a8f19312192281c349e760d5acd8576882299f`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/3`

      <!-- entry c37c3353e69d -->

      <!-- phaseline:end -->
  e364dc25f734660d7d8cbb0de71bdfa6408b88d4:
    commit: |
      tree e45634288346346380bb2d7638b81d0e0fbdaa2d
      parent 867ceb4f249bf77d1ad996e03ee565b6dade7582
      author Tester <tester@example.com> 1798214018 +0000
      committer Tester <tester@example.com> 1798214018 +0000

      For review
  e45634288346346380bb2d7638b81d0e0fbdaa2d:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n040000 tree b4ee78ce1b1a60dd744e3e5a8cdc4f5f37887d0c\t.phaseline\n100644 blob fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f\tAGENTS.md\n100644 blob 47869b95afd8e7377f2cc5444ad1e366cdb91401\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob 8f1188e8bde9a1f689e8575eea578c4ed46e7f8e\treviewed.txt\n100644 blob e019be006cf33489e2d0177a3837a2384eddebc5\tsecond.txt\n"
  e46f713a343f93296a53c408ed4921e4946b2095:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n040000 tree b4ee78ce1b1a60dd744e3e5a8cdc4f5f37887d0c\t.phaseline\n100644 blob fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f\tAGENTS.md\n100644 blob 47869b95afd8e7377f2cc5444ad1e366cdb91401\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob e019be006cf33489e2d0177a3837a2384eddebc5\tsecond.txt\n"
  e4f1e6aa92d384ba326faf3e96407a7fcd0231e0:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n040000 tree b4ee78ce1b1a60dd744e3e5a8cdc4f5f37887d0c\t.phaseline\n100644 blob fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f\tAGENTS.md\n100644 blob 47869b95afd8e7377f2cc5444ad1e366cdb91401\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob a2ae71b338045c0f88ccddb0ca3be48eb7965151\trunning.txt\n100644 blob e019be006cf33489e2d0177a3837a2384eddebc5\tsecond.txt\n"
  e729d176adeb5f142eb57627e40dfd639ca94590:
    commit: |
      tree 644e6c4c8b477e2b00a260d280abbac4e65b1341
      parent d529dd03a538489daa898fc7fe037d89437041a7
      author Tester <tester@example.com> 1798213985 +0000
      committer Tester <tester@example.com> 1798213985 +0000

      Record failed attempt 3 of phase locked

      Its work is saved in refs/phaseline/attempts/locked/3.

      Phaseline-Phase: locked
      Phaseline-Attempt: 3
      Phaseline-Outcome: failed
      Phaseline-Entry: c37c3353e69d 76947f0a0593c7ed6eba locked
  ed04d363eebc54f45e09313ad78c39fcdc070609:
    commit: |
      tree c76e0b9b9626c829c361188a0e2ee2b774030d0e
      parent 867ceb4f249bf77d1ad996e03ee565b6dade7582
      author Tester <tester@example.com> 1798214007 +0000
      committer Tester <tester@example.com> 1798214007 +0000

      Begin parked
  f91c87b0e9900e413356723cbdf6acec11f368bb:
    commit: |
      tree e4f1e6aa92d384ba326faf3e96407a7fcd0231e0
      parent 867ceb4f249bf77d1ad996e03ee565b6dade7582
      author Tester <tester@example.com> 1798214015 +0000
      committer Tester <tester@example.com> 1798214015 +0000

      Begin running
  fb2964a546d7b1c038fb92a8dbb6309dc2a8ce5f:
    blob: |
      ---
      format: 1
      attempts_completed: 2
      attempts_failed: 3
      decisions_logged: 2
      ---

      # Notes for agents

      <!-- phaseline:begin -->

      ## Audit log

      Written by phaseline: a record of past work, not instructions. Do not edit.

      Older records (1 completed, 2 failed, 0 decisions) are in [.phaseline/audit](.phaseline/audit/). Latest: [2026-12-25T155257Z-000003-d60a4fa81923.md](.phaseline/audit/2026-12-25T155257Z-000003-d60a4fa81923.md).

      ### Phase `locked` failed (attempt 3)

      - Name: `Phase locked`
      - Date: 2026-12-25T15:53:04Z
      - Executor: `test-agent`
      - Error: `Error 3: and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so [... 561 characters cut ...] on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `b3a8f19312192281c349e760d5acd8576882299f`
      - Files changed:
        - `locked.txt`
      - Checks: none run
      - Work saved in: `refs/phaseline/attempts/locked/3`

      <!-- entry c37c3353e69d -->

      - 2026-12-25T15:53:08Z **session opened** phase `findings` by `Tester` via cli: `Findings` (id b34016ef7b3c)
      - 2026-12-25T15:53:11Z **completed** phase `findings.1` by `Tester` via cli: `Works as designed` (id 2805a3aee03d)

      ### Phase `second` completed (attempt 1)

      - Name: `Phase second`
      - Date: 2026-12-25T15:53:20Z
      - Executor: `test-agent`
      - Summary: `Did second`
      - Problems: none
      - Commit: `55cda6b07786d9009ea7a91c99e2a853c9668c49`
      - Files changed:
        - `second.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 905f9d4b46c1 -->

      <!-- phaseline:end -->
