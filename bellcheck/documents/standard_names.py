"""The commands, without @ in their names, that pdfLaTeX of 2022 finds defined.

Under "latex.ltx" is all that the standard classes share. The others list what they add to that.
"""

_NAMES = {
    "latex.ltx": """AA AE ActivateGenericHook AddToHook AddToHookNext AddToNoCaseChangeList
        AfterEndEnvironment Alph ArgumentSpecification Arrowvert AtBeginDocument AtBeginDvi
        AtBeginEnvironment AtEndDocument AtEndDvi AtEndEnvironment AtEndOfClass AtEndOfPackage
        BeforeBeginEnvironment Big Bigg Biggl Biggm Biggr Bigl Bigm Bigr BooleanFalse BooleanTrue
        Box CaseSwitch CheckCommand CheckEncodingSubset ClassError ClassInfo ClassNote
        ClassNoteNoLine ClassWarning ClassWarningNoLine ClearHookNext ClearHookRule CurrentFile
        CurrentFilePath CurrentFilePathUsed CurrentFileUsed CurrentOption DH DJ DebugHooksOff
        DebugHooksOn DebugMarksOff DebugMarksOn DebugShipoutsOff DebugShipoutsOn
        DeclareCaseChangeEquivalent DeclareCommandCopy DeclareCurrentRelease DeclareDefaultHookRule
        DeclareDocumentCommand DeclareDocumentEnvironment DeclareEmphSequence DeclareEncodingSubset
        DeclareErrorFont DeclareExpandableDocumentCommand DeclareFixedFont DeclareFontEncoding
        DeclareFontEncodingDefaults DeclareFontFamily DeclareFontFamilySubstitution
        DeclareFontSeriesChangeRule DeclareFontSeriesDefault DeclareFontShape
        DeclareFontShapeChangeRule DeclareFontSubstitution DeclareHookRule DeclareKeys
        DeclareMathAccent DeclareMathAlphabet DeclareMathDelimiter DeclareMathRadical
        DeclareMathSizes DeclareMathSymbol DeclareMathVersion DeclareOldFontCommand DeclareOption
        DeclarePreloadSizes DeclareRelease DeclareRobustCommand DeclareSizeFunction
        DeclareSymbolFont DeclareSymbolFontAlphabet DeclareTextAccent DeclareTextAccentDefault
        DeclareTextCommand DeclareTextCommandDefault DeclareTextComposite
        DeclareTextCompositeCommand DeclareTextFontCommand DeclareTextSymbol
        DeclareTextSymbolDefault DeclareUnicodeCharacter DeclareUnknownKeyHandler Delta Diamond
        DisableGenericHook DisableHook DiscardShipoutBox DocumentMetadata Downarrow
        EndIncludeInRelease EndModuleRelease ExecuteOptions ExpandArgs ExplFileDate
        ExplLoaderFileDate ExplSyntaxOff ExplSyntaxOn FirstMark Gamma GenericError GenericInfo
        GenericWarning GetDocumentCommandArgSpec GetDocumentEnvironmentArgSpec GetIdInfo H Huge
        Hwithstroke IJ IeC IfBlankF IfBlankT IfBlankTF IfBooleanF IfBooleanT IfBooleanTF
        IfClassAtLeastTF IfClassLoadedTF IfClassLoadedWithOptionsTF IfDocumentMetadataTF
        IfFileExists IfFontSeriesContextTF IfFormatAtLeastTF IfHookEmptyTF IfHookExistsTF
        IfMarksEqualTF IfNoValueF IfNoValueT IfNoValueTF IfPDFManagementActiveTF IfPackageAtLeastTF
        IfPackageLoadedTF IfPackageLoadedWithOptionsTF IfTargetDateBefore IfValueF IfValueT
        IfValueTF Im IncludeInRelease IndentBox InputIfFileExists InsertMark Join L LARGE LaTeX
        LaTeXe Lambda Large LastDeclaredEncoding LastMark Leftarrow Leftrightarrow LinkTargetOff
        LinkTargetOn LoadClass LoadClassWithOptions LoadFontDefinitionFile LogHook Longleftarrow
        Longleftrightarrow Longrightarrow MakeLinkTarget MakeLowercase MakeRobust MakeTitlecase
        MakeUppercase MessageBreak NG NeedsTeXFormat NewCommandCopy NewDocumentCommand
        NewDocumentEnvironment NewExpandableDocumentCommand NewHook NewMarkClass NewMirroredHookPair
        NewModuleRelease NewReversedHook NextLinkTarget NoCaseChange O OE Omega OmitIndent
        OptionNotUsed P PackageError PackageInfo PackageNote PackageNoteNoLine PackageWarning
        PackageWarningNoLine PassOptionsToClass PassOptionsToPackage Phi Pi PopDefaultHookLabel Pr
        PreviousTotalPages ProcessKeyOptions ProcessList ProcessOptions ProcessedArgument
        ProvideDocumentCommand ProvideDocumentEnvironment ProvideExpandableDocumentCommand
        ProvideHook ProvideMirroredHookPair ProvideReversedHook ProvideTextCommand
        ProvideTextCommandDefault ProvidesClass ProvidesFile ProvidesPackage Psi
        PushDefaultHookLabel RawIndent RawNoindent RawParEnd RawShipout Re ReadonlyShipoutCounter
        Ref Relbar RemoveFromHook RenewCommandCopy RenewDocumentCommand RenewDocumentEnvironment
        RenewExpandableDocumentCommand RequirePackage RequirePackageWithOptions ReverseBoolean
        Rightarrow Roman S SS SetDefaultHookLabel SetKeys SetMathAlphabet SetSymbolFont ShipoutBox
        ShowCommand ShowDocumentCommandArgSpec ShowDocumentEnvironmentArgSpec ShowFloat ShowHook
        Sigma SplitArgument SplitList TH TeX TeXXeTstate TextOrMath TextSymbolUnavailable Theta
        TopMark TrimSpaces UndeclareTextCommand Uparrow Updownarrow Upsilon UseHook
        UseLegacyTextSymbols UseName UseOneTimeHook UseRawInputEncoding UseTextAccent UseTextSymbol
        Vert Xi a aa above abovecaptionskip abovedisplayshortskip abovedisplayskip abovewithdelims
        accent active acute addcontentsline addpenalty addtocontents addtocounter addtolength
        addvspace adjdemerits advance ae afterassignment aftergroup aleph allocationnumber
        allowbreak alph alpha amalg and angle appendix appendixname approx arabic arccos arcsin
        arctan arg array arraycolsep arrayrulewidth arraystretch arrowvert asciispace ast asymp atop
        atopwithdelims author b backslash badness bar baselineskip baselinestretch batchmode begin
        beginL beginR begingroup belowcaptionskip belowdisplayshortskip belowdisplayskip beta bezier
        bf bfdefault bfseries bgroup bibcite bibdata bibindent bibitem bibliography
        bibliographystyle bibstyle big bigbreak bigcap bigcirc bigcup bigg biggl biggm biggr bigl
        bigm bigodot bigoplus bigotimes bigr bigskip bigskipamount bigsqcup bigtriangledown
        bigtriangleup biguplus bigvee bigwedge binoppenalty bmod boldmath bordermatrix bot
        botfigrule botmark botmarks bottomfraction bowtie box boxmaxdepth brace braceld bracelu
        bracerd braceru bracevert brack break breve brokenpenalty buildrel bullet c cal cap
        capitalacute capitalbreve capitalcaron capitalcedilla capitalcircumflex capitaldieresis
        capitaldotaccent capitalgrave capitalhungarumlaut capitalmacron capitalnewtie capitalogonek
        capitalring capitaltie capitaltilde caption cases catcode cdot cdotp cdots center centering
        centerline char chardef check chi choose circ circle citation cite clap cleaders
        cleardoublepage clearpage cline closein closeout clubpenalties clubpenalty clubsuit colon
        columnsep columnseprule columnwidth cong contentsline contentsname coprod copy copyright cos
        cosh cot coth count countdef counterwithin counterwithout cr crcr csc csname cup
        currentgrouplevel currentgrouptype currentifbranch currentiflevel currentiftype d dag dagger
        dashbox dashv date day dblfigrule dblfloatpagefraction dblfloatsep dbltextfloatsep
        dbltopfraction ddag ddagger ddot ddots deadcycles def defaulthyphenchar defaultscriptratio
        defaultscriptscriptratio defaultskewchar deg delcode delimiter delimiterfactor
        delimitershortfall delta description descriptionlabel det detokenize dh diamond diamondsuit
        dim dimen dimendef dimeval dimexpr discretionary displayindent displaylimits displaylines
        displaymath displaystyle displaywidowpenalties displaywidowpenalty displaywidth div divide
        dj do document documentclass documentstyle dospecials dot doteq dotfill dots
        doublehyphendemerits doublerulesep downarrow downbracefill dp dump eTeXrevision eTeXversion
        edef efcode egroup eject ell else em emergencystretch emforce eminnershape emph empty
        emptyset emreset encodingdefault end endL endR endarray endcenter endcsname enddescription
        enddisplaymath enddocument endenumerate endeqnarray endequation endfigure endfilecontents
        endflushleft endflushright endgraf endgroup endinput enditemize endline endlinechar endlist
        endlrbox endmath endminipage endpicture endquotation endquote endsloppypar endtabbing
        endtable endtabular endthebibliography endtheindex endtitlepage endtrivlist endverbatim
        endverse enlargethispage enskip enspace ensuremath enumerate epsilon eqnarray eqno equation
        equiv errhelp errmessage errorcontextlines errorstopmode escapechar eta evensidemargin
        everycr everydisplay everyeof everyhbox everyjob everymath everypar everyvbox
        exhyphenpenalty exists exp expandafter expanded extracolsep extrafloats fam familydefault
        fbox fboxrule fboxsep fi figure figurename filbreak filecontents fill finalhyphendemerits
        firstmark firstmarks flat floatingpenalty floatpagefraction floatsep flushbottom flushleft
        flushright fmtname fmtversion fnsymbol font fontchardp fontcharht fontcharic fontcharwd
        fontdimen fontencoding fontfamily fontname fontseries fontseriesforce fontshape
        fontshapeforce fontsize fontsubfuzz footins footnote footnotemark footnoterule footnotesep
        footnotesize footnotetext footref footskip forall fpeval frac frame framebox frenchspacing
        frown fussy futurelet gamma gcd gdef ge geq gets gg global globaldefs glossary glueexpr
        glueshrink glueshrinkorder gluestretch gluestretchorder gluetomu goodbreak grave
        guillemetleft guillemetright guillemotleft guillemotright guilsinglleft guilsinglright
        halign hangafter hangindent hat hbadness hbar hbox headheight headsep heartsuit hfil hfill
        hfilneg hfuzz hglue hideoutput hideskip hidewidth hline hoffset holdinginserts hom
        hookleftarrow hookrightarrow hphantom hrule hrulefill hsize hskip hspace hss ht huge
        hwithstroke hyphenation hyphenchar hyphenpenalty i ialign if ifcase ifcat ifcsname ifdefined
        ifdim ifeof iff iffalse iffontchar ifhbox ifhmode ifincsname ifinner ifmmode ifnum ifodd
        ifpdfabsdim ifpdfabsnum ifpdfprimitive iftrue ifvbox ifvmode ifvoid ifx ignorespaces
        ignorespacesafterend ij imath immediate in include includeonly indent index indexname
        indexspace inf infty input inputencodingname inputlineno insert insertpenalties int
        interactionmode interdisplaylinepenalty interfootnotelinepenalty interlinepenalties
        interlinepenalty inteval intextsep intop iota it itdefault item itemindent itemize itemsep
        iterate itshape j jmath jobname joinrel jot k kappa ker kern kerneltmpDoNotUse kill l label
        labelenumi labelenumii labelenumiii labelenumiv labelformat labelitemfont labelitemi
        labelitemii labelitemiii labelitemiv labelsep labelwidth lambda land langle language large
        lastbox lastkern lastlinefit lastnodetype lastpenalty lastskip lbrace lbrack lccode lceil
        ldotp ldots le leaders leadsto leavevmode left leftarrow leftarrowfill lefteqn
        leftharpoondown leftharpoonup lefthyphenmin leftline leftmargin leftmargini leftmarginii
        leftmarginiii leftmarginiv leftmarginkern leftmarginv leftmarginvi leftmark leftrightarrow
        leftskip legacyoldstylenums leq leqno let letterspacefont lfloor lg lgroup lhd lhook lim
        liminf limits limsup line linebreak linepenalty lineskip lineskiplimit linespread
        linethickness linewidth list listfigurename listfiles listoffigures listoftables
        listparindent listtablename ll llap lmoustache ln lnot locale log loggingall loggingoutput
        long longleftarrow longleftrightarrow longmapsto longrightarrow loop looseness lor lower
        lowercase lpcode lq lrbox ltcmddate ltcmdhooksdate ltcmdhooksversion ltcmdversion
        ltfilehookdate ltfilehookversion lthooksdate lthooksversion ltmarksdate ltmarksversion
        ltmetadate ltmetaversion ltparadate ltparaversion ltshipoutdate ltshipoutversion mag magstep
        magstephalf makeatletter makeatother makebox makeglossary makeindex makelabel maketitle
        mapsto mapstochar marginpar marginparpush marginparsep marginparwidth mark markboth
        markright marks math mathaccent mathalpha mathbf mathbin mathcal mathchar mathchardef
        mathchoice mathclose mathcode mathdollar mathellipsis mathgroup mathhexbox mathinner mathit
        mathnormal mathop mathopen mathord mathpalette mathparagraph mathpunct mathrel mathring
        mathrm mathsection mathsf mathsterling mathstrut mathsurround mathtt mathunderscore
        mathversion matrix max maxdeadcycles maxdepth maxdimen mbox mddefault mdseries meaning
        medbreak medmuskip medskip medskipamount medspace message mho mid middle min minipage mit
        mkern models month moveleft moveright mp mskip mu muexpr multicolumn multiply multiput
        multispan muskip muskipdef mutoglue nabla narrower natural ne nearrow neg negmedspace
        negthickspace negthinspace neq newblock newbox newcommand newcount newcounter newdimen
        newenvironment newfam newfont newhelp newif newinsert newlabel newlanguage newlength newline
        newlinechar newmarks newmuskip newpage newread newsavebox newskip newtheorem newtie newtoks
        newwrite ng ni noalign noboundary nobreak nobreakdashes nobreakspace nocite nocorr
        nocorrlist noexpand nofiles noindent nointerlineskip nolimits nolinebreak nonfrenchspacing
        nonscript nonstopmode nonumber nopagebreak noprotrusion normalbaselines normalbaselineskip
        normalcolor normalfont normallineskip normallineskiplimit normalmarginpar normalsfcodes
        normalshape normalsize not notin nu null nulldelimiterspace nullfont number numberline
        numexpr nwarrow o oalign obeycr obeyedline obeyedspace obeylines obeyspaces oddsidemargin
        odot oe offinterlineskip oint ointop oldstylenums omega ominus omit onecolumn ooalign openin
        openout openup oplus or oslash otimes outer output outputpenalty oval over overbrace
        overfullrule overleftarrow overline overrightarrow overwithdelims owns pagebreak pagedepth
        pagediscards pagefilllstretch pagefillstretch pagefilstretch pagegoal pagenumbering pageref
        pageshrink pagestretch pagestyle pagetotal paperheight paperwidth par paragraph
        paragraphmark parallel parbox parfillskip parindent parsep parshape parshapedimen
        parshapeindent parshapelength parskip part partial partname partokencontext partokenname
        partopsep patterns pausing penalty perp phantom phi pi picture pm pmatrix pmod poptabs
        postdisplaypenalty pounds prec preceq predisplaydirection predisplaypenalty predisplaysize
        pretolerance prevdepth prevgraf prime prod propto protect protected providecommand psi
        pushtabs put qbezier qbeziermax qquad quad quitvmode quotation quote quotedblbase
        quotesinglbase r radical raggedbottom raggedleft raggedright raise raisebox rangle rbrace
        rbrack rceil read readline ref refstepcounter relax relbar relpenalty removelastskip
        renewcommand renewenvironment repeat requestedLaTeXdate restorecr reversemarginpar rfloor
        rgroup rhd rho rhook right rightarrow rightarrowfill rightharpoondown rightharpoonup
        righthyphenmin rightleftharpoons rightline rightmargin rightmarginkern rightmark rightskip
        rlap rm rmdefault rmfamily rmoustache rmsubstdefault roman romannumeral root rootbox rpcode
        rq rule samepage savebox savinghyphcodes savingvdiscards sb sbox sc scantokens scdefault
        scriptfont scriptscriptfont scriptscriptstyle scriptsize scriptspace scriptstyle scrollmode
        scshape searrow sec secdef section sectionmark selectfont seriesdefault setbox setcounter
        setlanguage setlength setminus settodepth settoheight settowidth sf sfcode sfdefault
        sffamily sfsubstdefault shapedefault sharp shipout shortstack show showbox showboxbreadth
        showboxdepth showgroups showhyphens showifs showlists showoutput showoverfull showstream
        showthe showtokens sigma sim simeq sin sinh skew skewchar skip skipdef skipeval sl slash
        sldefault sloppy sloppypar slshape small smallbreak smallint smallskip smallskipamount smash
        smile sp space spacefactor spaceskip spadesuit span special splitbotmark splitbotmarks
        splitdiscards splitfirstmark splitfirstmarks splitmaxdepth splittopskip sqcap sqcup sqrt
        sqrtsign sqsubset sqsubseteq sqsupset sqsupseteq ss sscdefault sscshape stackrel star
        stepcounter stockheight stockwidth stop stretch string strut strutbox subitem subparagraph
        subparagraphmark subsection subsectionmark subset subseteq subsubitem subsubsection
        subsubsectionmark succ succeq sum sup suppressfloats supset supseteq surd swarrow swdefault
        swshape symbol symletters symoperators synctex t tabbing tabbingsep tabcolsep table
        tablename tableofcontents tabskip tabular tabularnewline tagcode tan tanh tau tencirc
        tencircw tenln tenlnw textacutedbl textascendercompwordmark textasciiacute textasciibreve
        textasciicaron textasciicircum textasciidieresis textasciigrave textasciimacron
        textasciitilde textasteriskcentered textbackslash textbaht textbar textbardbl textbf
        textbigcircle textblank textborn textbraceleft textbraceright textbrokenbar textbullet
        textcapitalcompwordmark textcelsius textcent textcentoldstyle textcircled textcircledP
        textcolonmonetary textcommaabove textcommabelow textcompsubstdefault textcompwordmark
        textcopyleft textcopyright textcurrency textdagger textdaggerdbl textdblhyphen
        textdblhyphenchar textdegree textdied textdiscount textdiv textdivorced textdollar
        textdollaroldstyle textdong textdownarrow texteightoldstyle textellipsis textemdash
        textendash textestimated texteuro textexclamdown textfiguredash textfiveoldstyle
        textfloatsep textflorin textfont textfouroldstyle textfraction textfractionsolidus
        textgravedbl textgreater textguarani textheight texthorizontalbar textinterrobang
        textinterrobangdown textit textlangle textlbrackdbl textleaf textleftarrow
        textlegacyasteriskcentered textlegacybardbl textlegacybullet textlegacydagger
        textlegacydaggerdbl textlegacyparagraph textlegacyperiodcentered textlegacysection textless
        textlira textlnot textlquill textmarried textmd textmho textminus textmu textmusicalnote
        textnaira textnineoldstyle textnonbreakinghyphen textnormal textnumero textogonekcentered
        textohm textonehalf textoneoldstyle textonequarter textonesuperior textopenbullet
        textordfeminine textordmasculine textparagraph textperiodcentered textpertenthousand
        textperthousand textpeso textpilcrow textpm textquestiondown textquotedbl textquotedblleft
        textquotedblright textquoteleft textquoteright textquotesingle textquotestraightbase
        textquotestraightdblbase textrangle textrbrackdbl textrecipe textreferencemark
        textregistered textrightarrow textrm textrquill textsc textsection textservicemark
        textsevenoldstyle textsf textsixoldstyle textsl textssc textsterling textstyle textsubscript
        textsuperscript textsurd textsw textthreeoldstyle textthreequarters textthreequartersemdash
        textthreesuperior texttildelow texttimes texttrademark texttt texttwelveudash
        texttwooldstyle texttwosuperior textulc textunderscore textup textuparrow textvisiblespace
        textwidth textwon textyen textzerooldstyle th thanks the thebibliography theenumi theenumii
        theenumiii theenumiv theequation thefigure thefootnote theindex thempfn thempfootnote
        thepage theparagraph thepart thesection thesubparagraph thesubsection thesubsubsection theta
        thetable thetotalpages thicklines thickmuskip thickspace thinlines thinmuskip thinspace
        thispagestyle tilde time times tiny title titlepage tmspace to today toks toksdef tolerance
        top topfigrule topfraction topmargin topmark topmarks topsep topskip tracingall
        tracingassigns tracingcommands tracingfonts tracinggroups tracingifs tracinglostchars
        tracingmacros tracingnesting tracingnone tracingonline tracingoutput tracingpages
        tracingparagraphs tracingrestores tracingscantokens tracingstacklevels tracingstats triangle
        triangleleft triangleright trivlist tt ttdefault ttfamily ttsubstdefault twocolumn typein
        typeout u uccode uchyph ulcdefault ulcshape unboldmath underbar underbrace underline
        unexpanded unhbox unhcopy unitlength unkern unless unlhd unpenalty unrhd unskip unvbox
        unvcopy uparrow upbracefill updefault updownarrow uplus uppercase upshape upsilon usebox
        usecounter usefont usepackage v vadjust valign value varbigtriangledown varbigtriangleup
        varepsilon varphi varpi varrho varsigma vartheta vbadness vbox vcenter vdash vdots vec
        vector vee verb verbatim verbvisiblespace verse vert vfil vfill vfilneg vfuzz vglue vline
        voffset vphantom vrule vsize vskip vspace vsplit vss vtop wd wedge widehat widetilde
        widowpenalties widowpenalty wlog wp wr write xdef xi xleaders xspaceskip year zeta""",
    "article.cls": """abstract abstractname endabstract refname""",
    "report.cls": """abstract abstractname bibname chapter chaptermark chaptername endabstract
        thechapter""",
    "book.cls": """backmatter bibname chapter chaptermark chaptername frontmatter mainmatter
        thechapter""",
    "amsmath.sty": """Acute AmS AmSfont And Bar Bmatrix Breve Check DOTSB DOTSI DOTSX Ddot
        DeclareMathOperator Dot Grave Hat MultiIntegral Tilde Vec Vmatrix abstract abstractname
        align alignat aligned alignedat allowdisplaybreaks binom bmatrix boldsymbol boxed cfrac
        dbinom ddddot dddot dfrac displaybreak dotsb dotsc dotsi dotsm dotso endBmatrix endVmatrix
        endabstract endalign endalignat endaligned endalignedat endbmatrix endcases endflalign
        endgather endgathered endmathdisplay endmatrix endmultline endpmatrix endsmallmatrix
        endsplit endsubarray endsubequations endvmatrix endxalignat endxxalignat eqref flalign
        gather gathered genfrac hdots hdotsfor idotsint iiiint iiint iint impliedby implies injlim
        intertext lVert leftroot lvert mathaccentV mathdisplay minalignsep mintagsep mod mspace
        multline multlinegap multlinetaggap nobreakdash notag numberwithin operatorfont operatorname
        operatornamewithlimits overleftrightarrow overset overunderset pmb pod primfrac projlim
        qopname rVert raisetag refname rvert shoveleft shoveright sideset smallmatrix split subarray
        subequations substack tag tbinom text tfrac theparentequation thetag underleftarrow
        underleftrightarrow underrightarrow underset uproot varDelta varGamma varLambda varOmega
        varPhi varPi varPsi varSigma varTheta varUpsilon varXi varinjlim varliminf varlimsup
        varprojlim veqno vmatrix xalignat xleftarrow xrightarrow xxalignat""",
    "amsfonts.sty": """Bbb abstract abstractname bold checkmark circledR dasharrow dashleftarrow
        dashrightarrow endabstract frak llcorner lozenge lrcorner maltese mathbb mathfrak newsymbol
        refname rightsquigarrow square symAMSa symAMSb trianglelefteq trianglerighteq ulcorner
        urcorner vartriangleleft vartriangleright yen""",
    "amssymb.sty": """Bbb Bbbk Bumpeq Cap Cup Doteq Finv Game Lleftarrow Lsh Rrightarrow Rsh Subset
        Supset Vdash Vvdash abstract abstractname approxeq backepsilon backprime backsim backsimeq
        barwedge because beth between bigstar blacklozenge blacksquare blacktriangle
        blacktriangledown blacktriangleleft blacktriangleright bold boxdot boxminus boxplus boxtimes
        bumpeq centerdot checkmark circeq circlearrowleft circlearrowright circledR circledS
        circledast circledcirc circleddash complement curlyeqprec curlyeqsucc curlyvee curlywedge
        curvearrowleft curvearrowright daleth dasharrow dashleftarrow dashrightarrow diagdown diagup
        digamma divideontimes doteqdot dotplus doublebarwedge doublecap doublecup downdownarrows
        downharpoonleft downharpoonright endabstract eqcirc eqsim eqslantgtr eqslantless eth
        fallingdotseq frak geqq geqslant ggg gggtr gimel gnapprox gneq gneqq gnsim gtrapprox gtrdot
        gtreqless gtreqqless gtrless gtrsim gvertneqq hslash intercal leftarrowtail leftleftarrows
        leftrightarrows leftrightharpoons leftrightsquigarrow leftthreetimes leqq leqslant
        lessapprox lessdot lesseqgtr lesseqqgtr lessgtr lesssim llcorner lll llless lnapprox lneq
        lneqq lnsim looparrowleft looparrowright lozenge lrcorner ltimes lvertneqq maltese mathbb
        mathfrak measuredangle multimap nLeftarrow nLeftrightarrow nRightarrow nVDash nVdash ncong
        newsymbol nexists ngeq ngeqq ngeqslant ngtr nleftarrow nleftrightarrow nleq nleqq nleqslant
        nless nmid nparallel nprec npreceq nrightarrow nshortmid nshortparallel nsim nsubseteq
        nsubseteqq nsucc nsucceq nsupseteq nsupseteqq ntriangleleft ntrianglelefteq ntriangleright
        ntrianglerighteq nvDash nvdash pitchfork precapprox preccurlyeq precnapprox precneqq
        precnsim precsim refname restriction rightarrowtail rightleftarrows rightrightarrows
        rightsquigarrow rightthreetimes risingdotseq rtimes shortmid shortparallel smallfrown
        smallsetminus smallsmile sphericalangle square subseteqq subsetneq subsetneqq succapprox
        succcurlyeq succnapprox succneqq succnsim succsim supseteqq supsetneq supsetneqq symAMSa
        symAMSb therefore thickapprox thicksim triangledown trianglelefteq triangleq trianglerighteq
        twoheadleftarrow twoheadrightarrow ulcorner upharpoonleft upharpoonright upuparrows urcorner
        vDash varkappa varnothing varpropto varsubsetneq varsubsetneqq varsupsetneq varsupsetneqq
        vartriangle vartriangleleft vartriangleright veebar yen""",
    "amsthm.sty": """abstract abstractname endabstract endproof mathqed newtheoremstyle nonslanted
        nopunct openbox popQED proof proofname pushQED qed qedhere qedsymbol refname swapnumbers
        swappedhead textsquare theoremstyle thmhead thmheadnl thmname thmnote thmnumber""",
    "ifthen.sty": """abstract abstractname boolean endabstract ifthenelse newboolean provideboolean
        refname setboolean whiledo""",
    "etoolbox.sty": """AfterEndDocument AfterEndPreamble AfterPreamble AtEndPreamble
        DeclareListParser abstract abstractname appto apptocmd boolfalse booltrue csappto csdef
        csdimdef csdimgdef cseappto csedef csepreto csexpandonce csgappto csgdef csgluedef
        csgluegdef csgpreto csgundef cslet csletcs csmeaning csmudef csmugdef csnumdef csnumgdef
        cspreto csshow csundef csuse csxappto csxdef csxpreto defcounter deflength dimdef dimgdef
        docsvlist dolistcsloop dolistloop eappto endabstract epreto expandonce forcsvlist
        forlistcsloop forlistloop gappto gluedef gluegdef gpreto gundef ifblank ifbool ifboolexpe
        ifboolexpr ifcscounter ifcsdef ifcsdimen ifcsempty ifcsequal ifcslength ifcsltxprotect
        ifcsmacro ifcsparam ifcsprefix ifcsprotected ifcsstrequal ifcsstring ifcsundef ifcsvoid
        ifdef ifdefcounter ifdefdimen ifdefempty ifdefequal ifdeflength ifdefltxprotect ifdefmacro
        ifdefparam ifdefprefix ifdefprotected ifdefstrequal ifdefstring ifdefvoid ifdimcomp
        ifdimequal ifdimgreater ifdimless ifinlist ifinlistcs ifltxcounter ifnumcomp ifnumequal
        ifnumgreater ifnumless ifnumodd ifpatchable ifrmnum ifstrempty ifstrequal iftoggle ifundef
        letcs listadd listbreak listcsadd listcseadd listcsgadd listcsgremove listcsremove
        listcsxadd listeadd listgadd listgremove listremove listxadd mudef mugdef newbool
        newrobustcmd newtoggle notblank notbool nottoggle numdef numgdef patchcmd preto pretocmd
        protecting providebool providerobustcmd providetoggle refname renewrobustcmd rmntonum
        robustify setbool settoggle togglefalse toggletrue tracingpatches undef unlessboolexpr
        whileboolexpr xappto xifinlist xifinlistcs xpreto""",
    "import.sty": """abstract abstractname endabstract import includefrom inputfrom refname
        subimport subincludefrom subinputfrom""",
    "subfiles.sty": """abstract abstractname endabstract ifSubfilesClassLoaded import includefrom
        inputfrom refname subfile subfileinclude subfix subimport subincludefrom subinputfrom""",
}
DEFINED_BY = {
    file: frozenset("\\" + name for name in names.split()) for file, names in _NAMES.items()
}
